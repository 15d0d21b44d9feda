import json

from ..steps import Call
from .base import KEY, MODEL, Agent, first, json_lines


class Pi(Agent):
    name = "pi"
    ready, busy, quit_command = MODEL, "Working", "/quit"

    def configure(self, url):
        box = self.sandbox
        box.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
        provider = {
            "baseUrl": f"{url}/v1",
            "api": "openai-completions",
            "apiKey": KEY,
            "models": [{"id": MODEL}],
        }
        box.write(".pi/agent/models.json", {"providers": {"scripted": provider}})
        settings = {
            "defaultProvider": "scripted",
            "defaultModel": MODEL,
            "retry": {"enabled": False},
            "compaction": {"keepRecentTokens": 1},  # so that a few turns are enough to compact
        }
        box.write(".pi/agent/settings.json", settings)

    def arguments(self, prompt, session):
        return ["--mode", "json", *(["--session", session] if session else []), "-p", prompt]

    def interactive_arguments(self, session):
        return ["--session", session] if session else []

    def session_id(self, process):
        return first("id", process.stdout)

    def kind_of(self, request):
        return "turn" if request.body.get("tools") else "summary"

    def shell_call(self, command):
        return Call("bash", {"command": command})

    def write_call(self, path, content):
        return Call("write", {"path": path, "content": content})

    def run_compaction(self, session):
        process = self.sandbox.converse(self.program, "--mode", "rpc", "--session", session)
        process.send(json.dumps({"type": "compact"}))
        (reply,) = process.until(
            lambda: [m for m in json_lines(process.stdout) if m.get("command") == "compact"], "the compaction"
        )
        assert reply["success"], reply
        process.hang_up()
        process.wait()
