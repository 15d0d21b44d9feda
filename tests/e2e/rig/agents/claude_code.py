from ..steps import Call
from .base import KEY, Agent, first


class ClaudeCode(Agent):
    name = "claude-code"
    summary_marks = ("create a detailed summary of the conversation",)
    json_titles = True
    ready, busy, quit_command = r"for shortcuts|mode on", "esc to interrupt", "/exit"

    def configure(self, url):
        box = self.sandbox
        box.env |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "CLAUDE_CODE_MAX_RETRIES": "1",
            "CLAUDE_CODE_TMPDIR": str(box.tmp),
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }
        # As if the user had said "always". Auto mode sets aside a rule for all commands, not a narrow one.
        allowed = ["Bash", "Bash(holdover *)", "Read", "Edit", "Write", "Agent"]
        box.write(".claude/settings.json", {"permissions": {"allow": allowed}})
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY], "rejected": []},
            "projects": {str(box.project): {"hasTrustDialogAccepted": True}},
        }
        box.write(".claude.json", first_run_answers)

    def arguments(self, prompt, session):
        return ["-p", prompt, "--output-format", "stream-json", "--verbose", *self._resume(session)]

    def interactive_arguments(self, session):
        return self._resume(session)

    def _resume(self, session):
        return ["--resume", session] if session else []

    def session_id(self, process):
        return first("session_id", process.stdout)

    def shell_call(self, command):
        return Call("Bash", {"command": command})

    def write_call(self, path, content):
        return Call("Write", {"file_path": path, "content": content})
