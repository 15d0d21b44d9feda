import json
import re
import uuid

from ..steps import Call
from .base import KEY, MODEL, Agent


class OpenClaw(Agent):
    name = "openclaw"

    def configure(self, url):
        box = self.sandbox
        box.env["OPENCLAW_NO_AUTO_UPDATE"] = "1"
        provider = {
            "baseUrl": f"{url}/v1",
            "apiKey": KEY,
            "api": "openai-completions",
            "models": [{"id": MODEL, "name": MODEL, "contextWindow": 128000, "maxTokens": 4096}],
        }
        defaults = {
            "model": {"primary": f"scripted/{MODEL}"},
            "workspace": str(box.project),  # it works here, wherever it is started
            "skipBootstrap": True,
        }
        config = {
            "models": {"providers": {"scripted": provider}},
            "agents": {"defaults": defaults},
            "gateway": {"mode": "local"},
            "update": {"checkOnStart": False},
            "logging": {"file": str(box.logs / "openclaw.log")},  # else in a folder that all users share
        }
        box.write(".openclaw/openclaw.json", config)

    def arguments(self, prompt, session):
        return ["agent", "--local", "--session-id", session or str(uuid.uuid4()), "--message", prompt]

    def session_id(self, process):
        return process.command[process.command.index("--session-id") + 1]

    def kind_of(self, request):
        return "turn" if request.body.get("tools") else "summary"

    def start_gateway(self):
        self.sandbox.env["OPENCLAW_GATEWAY_TOKEN"] = KEY
        process = self.sandbox.start(self.program, "gateway", "run", "--bind", "loopback")
        process.until(lambda: re.search(r"\[gateway]\S* \S*ready", process.stdout), "the gateway to be ready")

    def gateway_call(self, method, **params):
        """As the gateway's operator."""
        options = ("--params", json.dumps(params), "--timeout", "90000")
        self.sandbox.run(self.program, "gateway", "call", method, *options)

    def gateway_turn(self, key, prompt, *steps):
        """One turn in the conversation with this key. Returns the text of its first request."""
        model, run = self.sandbox.model, str(uuid.uuid4())
        before = len(model.turns)
        model.play(self, steps)
        self.gateway_call("chat.send", sessionKey=key, message=prompt, idempotencyKey=run)
        self.gateway_call("agent.wait", runId=run, timeoutMs=80000)
        return model.turns[before].text

    def shell_call(self, command):
        return Call("exec", {"command": command})

    def write_call(self, path, content):
        return Call("write", {"path": path, "content": content})

    def mcp_call(self, server, tool, arguments):
        return Call("tool_call", {"id": f"{server}__{tool}", "args": arguments})
