import json

from ..steps import Call, Say
from .base import KEY, MODEL, Agent, first


class OpenCode(Agent):
    name = "opencode"

    def configure(self, url):
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD"):
            self.sandbox.env[f"{self.name.upper()}_DISABLE_{feature}"] = "1"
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
        self.sandbox.write(f".config/{self.name}/{self.name}.json", config)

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


class OpenCode2(OpenCode):
    """Its windows and runs are clients of one background service, which the first of them starts."""

    release = "opencode-2"
    summary_marks = ("You MUST summarize the conversation", "Update the existing checkpoint")
    ready, busy, quit_command = MODEL, "interrupt", "/exit"
    kind_of = Agent.kind_of

    def shell_call(self, command):
        return Call("shell", {"command": command})

    def write_call(self, path, content):
        return Call("write", {"path": path, "content": content})

    def mcp_call(self, server, tool, arguments):
        return Call("execute", {"code": f"return await tools.{server}.{tool}({json.dumps(arguments)})"})

    def run_compaction(self, session):
        model = self.sandbox.model
        model.summary = f"## Objective\n{model.summary}"  # it refuses one without a heading of its template
        self.turn("One moment", Say("OK.", tokens=127000), session=session)
        self.turn("Ready?", Say("Ready."), session=session)

    def interactive_arguments(self, session):
        return ["--session", session] if session else []


class Kilo(OpenCode):
    name = "kilo"

    def configure(self, url):
        super().configure(url)
        # It finds these settings at its first start, and for that reason allows every command.
        self.sandbox.env["KILO_TELEMETRY_LEVEL"] = "off"

    def run_compaction(self, session):
        """A full context sets it off only at the next prompt."""
        self.turn("One moment", Say("OK.", tokens=127000), session=session)
        self.turn("Ready?", Say("Ready."), session=session)
