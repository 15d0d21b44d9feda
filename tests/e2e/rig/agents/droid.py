from ..steps import Call
from .base import KEY, MODEL, Agent, first


class Droid(Agent):
    """Only `droid exec` can be driven: the interactive UI demands a Factory account."""

    name = "droid"
    resumes_headless = False  # `exec -s` asks Factory's server for the session

    def configure(self, url):
        self.sandbox.env |= {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false", "OTEL_SDK_DISABLED": "true"}
        model = {
            "model": MODEL,
            "displayName": "scripted",
            "baseUrl": f"{url}/v1",
            "apiKey": KEY,
            "provider": "generic-chat-completion-api",
        }
        self.sandbox.write(".factory/settings.json", {"customModels": [model], "cloudSessionSync": False})

    def arguments(self, prompt, session):
        return ["exec", "--auto", "high", "-m", "custom:scripted-0", "-o", "stream-json", prompt]

    def session_id(self, process):
        return first("session_id", process.stdout)

    def shell_call(self, command):
        risk = {"riskLevelReason": "It is a test.", "riskLevel": "low"}
        return Call("Execute", {"summary": "Run it", "command": command, **risk})

    def write_call(self, path, content):
        return Call("Create", {"file_path": path, "content": content})

    def mcp_call(self, server, tool, arguments):
        return Call(f"{server}___{tool}", arguments)
