from ..steps import Call
from .base import KEY, MODEL, Agent


class CopilotCli(Agent):
    name = "copilot-cli"
    ready, busy, quit_command = "commands", "(?i)esc (to )?(cancel|interrupt)", "/exit"

    def configure(self, url):
        box = self.sandbox
        box.env |= {
            "COPILOT_OFFLINE": "true",  # which also turns telemetry off
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": MODEL,
        }
        box.write(".copilot/config.json", {"trustedFolders": [str(box.project)]})
        box.bulky.append(box.home / ".cache" / "copilot")  # it unpacks itself there

    def arguments(self, prompt, session):
        return ["--allow-all-tools", "--allow-all-paths", "-p", prompt, *self.interactive_arguments(session)]

    def interactive_arguments(self, session):
        return [f"--resume={session}"] if session else []

    def session_id(self, process):
        """It prints the id only at the end, so a killed turn has none."""
        files = (self.sandbox.home / ".copilot" / "session-state").glob("*/events.jsonl")
        return max(files, key=lambda path: path.stat().st_mtime).parent.name

    def shell_call(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def write_call(self, path, content):
        return Call("create", {"path": path, "file_text": content})

    def mcp_call(self, server, tool, arguments):
        return Call(f"{server}-{tool}", arguments)
