from ..steps import Call
from .base import KEY, MODEL, Agent, first


class QwenCode(Agent):
    name = "qwen-code"
    summary_marks = ("<state_snapshot>",)
    ready, busy, quit_command = "Type your message", "esc to cancel", "/quit"

    def configure(self, url):
        box = self.sandbox
        box.env |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": MODEL}
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        box.write(".qwen/settings.json", settings)

    def arguments(self, prompt, session):
        return ["--yolo", "-o", "stream-json", "-p", prompt, *self.interactive_arguments(session)]

    def interactive_arguments(self, session):
        return ["--resume", session] if session else []

    def session_id(self, process):
        return first("session_id", process.stdout)

    def kind_of(self, request):
        is_for_memory = "memory extraction subagent" in str(request.messages[0])
        return "other" if is_for_memory else super().kind_of(request)

    def mcp_call(self, server, tool, arguments):
        return Call("tool_call", {"name": f"mcp__{server}__{tool}", "arguments": arguments})

    def shell_call(self, command):
        return Call("run_shell_command", {"command": command})

    def write_call(self, path, content):
        return Call("write_file", {"file_path": path, "content": content})
