from ..steps import Call
from .base import KEY, MODEL, Agent


class Cline(Agent):
    name = "cline"
    resumes_headless = False  # --id opens its UI
    ready, busy, quit_command = "Auto-approve", "(?i)esc to", "/quit"

    def configure(self, url):
        self.sandbox.env |= {"CLINE_TELEMETRY_DISABLED": "1", "CLINE_NO_AUTO_UPDATE": "1"}
        provider = ["-p", "openai-compatible", "-k", KEY, "-m", MODEL, "-b", f"{url}/v1"]
        self.sandbox.run(self.program, "auth", *provider)

    def arguments(self, prompt, session):
        return ["--act", prompt if " " in prompt else f"{prompt} there"]  # one word is taken for a command

    def interactive(self, session=None, **options):
        ui = super().interactive(session, **options)
        if "any other key to close" in ui.screen:  # an advertisement
            ui.press("\x1b")
            ui.settle()
        return ui

    def interactive_arguments(self, session):
        return ["--id", session] if session else []

    def session_id(self, process):
        """It prints none, so this is the session that was written last."""
        files = self.sandbox.home.glob(".cline/data/sessions/*/*.messages.json")
        return max(files, key=lambda path: path.stat().st_mtime).parent.name

    def shell_call(self, command):
        return Call("run_commands", {"commands": [command]})

    def write_call(self, path, content):
        return Call("editor", {"path": path, "new_text": content})

    def mcp_call(self, server, tool, arguments):
        return Call(f"{server}__{tool}", arguments)

    def kind_of(self, request):
        return "turn" if request.body.get("tools") else "summary"
