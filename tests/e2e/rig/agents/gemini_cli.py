from ..steps import Call
from .base import KEY, Agent, first


class GeminiCli(Agent):
    name = "gemini-cli"
    summary_marks = ("<state_snapshot>",)
    ready, busy, quit_command = "Type your message", "esc to cancel", "/quit"

    def configure(self, url):
        box = self.sandbox
        box.env |= {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "tools": {"useRipgrep": False},  # it would be downloaded
        }
        box.write(".gemini/settings.json", settings)
        box.write(".gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})

    def arguments(self, prompt, session):
        return ["--yolo", "-o", "stream-json", "-p", prompt, *(["--resume", session] if session else [])]

    def interactive_arguments(self, session):
        return ["--resume", session] if session else []

    def session_id(self, process):
        return first("session_id", process.stdout)

    def kind_of(self, request):
        return "turn" if "streamGenerateContent" in request.path else super().kind_of(request)

    def shell_call(self, command):
        return Call("run_shell_command", {"command": command})

    def write_call(self, path, content):
        return Call("write_file", {"file_path": path, "content": content})

    def mcp_call(self, server, tool, arguments):
        return Call(f"mcp_{server}_{tool}", arguments)
