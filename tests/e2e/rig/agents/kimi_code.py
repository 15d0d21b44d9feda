import hashlib

from ..steps import Call
from .base import KEY, MODEL, Agent, first

CONFIG = """default_model = "scripted"

[providers.scripted]
type = "openai"
base_url = "{url}/v1"
api_key = "{key}"

[models.scripted]
provider = "scripted"
model = "{model}"
max_context_size = 128000
"""


class KimiCode(Agent):
    name = "kimi-code"
    summary_marks = ("Create a handoff summary",)
    ready, busy, quit_command = "context: ", "[Ww]orking|[Tt]hinking", "/exit"

    def configure(self, url):
        self.sandbox.env |= {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
        self.sandbox.write(".kimi-code/config.toml", CONFIG.format(url=url, key=KEY, model=MODEL))
        project = str(self.sandbox.project)
        workspace = f"wd_project_{hashlib.sha256(project.encode()).hexdigest()[:12]}"
        self.sandbox.write(f".kimi-code/workspace-trust/{workspace}", {"root": project, "trustedAt": 1})

    def arguments(self, prompt, session):
        return [*self.interactive_arguments(session), "--output-format", "stream-json", "-p", prompt]

    def interactive_arguments(self, session):
        return ["--session", session] if session else []

    def session_id(self, process):
        """A run that is killed has not printed it."""
        wires = self.sandbox.home.glob(".kimi-code/sessions/*/*/agents/main/wire.jsonl")
        latest = max(wires, key=lambda path: path.stat().st_mtime)
        return first("session_id", process.stdout) or latest.parents[2].name

    def shell_call(self, command):
        return Call("Bash", {"command": command})

    def write_call(self, path, content):
        return Call("Write", {"path": path, "content": content})
