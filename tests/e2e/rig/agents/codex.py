import itertools
import json
from contextlib import contextmanager

from ..steps import Call
from .base import KEY, Agent, first, json_lines

CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false

[sandbox_workspace_write]
exclude_slash_tmp = true  # or the test's home could be written to, unlike a real one

[analytics]
enabled = false

[feedback]
enabled = false

[features]
daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.{project}]
trust_level = "trusted"
"""


def from_javascript(tool, argument):
    """Codex's default model calls every tool from a script."""
    return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}));")


class AppServer:
    """A conversation with `codex app-server`, through which the interactive UI does its work too."""

    def __init__(self, process):
        self.process, self._ids = process, itertools.count(1)
        self.call("initialize", clientInfo={"name": "rig", "version": "1"})
        process.send(json.dumps({"method": "initialized"}))

    def call(self, method, **params):
        number = next(self._ids)
        self.process.send(json.dumps({"id": number, "method": method, "params": params}))
        reply = self.message("id", number)
        assert "result" in reply, f"{method}: {reply}"
        return reply["result"]

    def message(self, field, value):
        def find():
            return next((m for m in json_lines(self.process.stdout) if m.get(field) == value), None)

        return self.process.until(find, f"a message with {field} {value}")


class Codex(Agent):
    name = "codex"
    summary_marks = ("CONTEXT CHECKPOINT COMPACTION",)
    json_titles = True
    ready, busy, quit_command = r"(?s)›.*project", "esc to interrupt", "/quit"

    def configure(self, url):
        self.sandbox.env["SCRIPTED_API_KEY"] = KEY
        project = json.dumps(str(self.sandbox.project))
        self.sandbox.bulky.append(self.sandbox.home / ".codex/packages")  # the daemon's copy of Codex
        self.sandbox.write(".codex/config.toml", CONFIG.format(url=url, project=project))

    def arguments(self, prompt, session):
        return ["exec", "--json", *self.interactive_arguments(session), prompt]

    def interactive_arguments(self, session):
        return ["resume", session] if session else []

    def session_id(self, process):
        return first("thread_id", process.stdout)

    def kind_of(self, request):
        if request.body.get("text", {}).get("format"):
            return "title"
        return "summary" if super().kind_of(request) == "summary" else "turn"

    def shell_call(self, command):
        return from_javascript("exec_command", {"cmd": command})

    def write_call(self, path, content):
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        return from_javascript("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")

    def mcp_call(self, server, tool, arguments):
        return from_javascript(f"mcp__{server}__{tool}".replace("-", "_"), arguments)

    @contextmanager
    def app_server(self):
        process = self.sandbox.converse(self.program, "app-server")
        yield AppServer(process)
        process.hang_up()
        process.wait()

    def daemons(self):
        return [process for process in self.sandbox.processes() if "--managed-daemon" in process.cmdline()]

    def hooks(self):
        """The hooks that Codex sees, each with its `key`, `currentHash` and `trustStatus`."""
        with self.app_server() as server:
            return server.call("hooks/list", cwds=[str(self.sandbox.project)])["data"][0]["hooks"]

    def trust_hooks(self):
        """Approve every installed hook as a user does: Codex records its hash in config.toml."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        assert state, "Codex sees no hooks to trust"
        with self.app_server() as server:
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            server.call("config/batchWrite", edits=[edit])
