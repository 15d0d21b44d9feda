from ..steps import Call, Say
from .base import KEY, MODEL, Agent, first


class OpenCode(Agent):
    name = "opencode"

    def configure(self, url):
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD"):
            self.sandbox.env[f"OPENCODE_DISABLE_{feature}"] = "1"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {MODEL: {"limit": {"context": 128000, "output": 4096}}},
        }
        config = {
            "model": f"scripted/{MODEL}",
            "share": "disabled",
            "permission": {"external_directory": "allow"},
            "provider": {"scripted": provider},
        }
        self.sandbox.write(".config/opencode/opencode.json", config)

    def arguments(self, prompt, session):
        return ["run", "--format", "json", *(["--session", session] if session else []), prompt]

    def session_id(self, process):
        return first("sessionID", process.stdout)

    def kind_of(self, request):
        if request.body.get("tools"):
            return "turn"
        return "title" if "title generator" in request.text else "summary"

    def shell_call(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def write_call(self, path, content):
        return Call("write", {"filePath": path, "content": content})

    def mcp_call(self, server, tool, arguments):
        return Call(f"{server}_{tool}", arguments)

    def run_compaction(self, session):
        # `run` has no command for it, but a full context sets it off.
        self.turn("One moment", Say("OK.", tokens=127000), Say("Ready."), session=session)
