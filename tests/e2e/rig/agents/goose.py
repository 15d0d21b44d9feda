import sqlite3
from contextlib import closing

from ..steps import Call
from .base import KEY, MODEL, Agent


class Goose(Agent):
    name = "goose"
    is_told = False

    def configure(self, url):
        box = self.sandbox
        box.env |= {
            "OPENAI_HOST": url,
            "OPENAI_API_KEY": KEY,
            "GOOSE_DISABLE_KEYRING": "1",
            "GOOSE_TELEMETRY_OFF": "1",
        }
        box.write(".config/goose/config.yaml", f"GOOSE_PROVIDER: openai\nGOOSE_MODEL: {MODEL}\n")

    def arguments(self, prompt, session):
        return ["run", *(["--resume", "--session-id", session] if session else []), "-t", prompt]

    def session_id(self, process):
        path = self.sandbox.home / ".local/share/goose/sessions/sessions.db"
        with closing(sqlite3.connect(path)) as db:
            return db.execute("SELECT session_id FROM messages ORDER BY id DESC").fetchone()[0]

    def shell_call(self, command):
        return Call("shell", {"command": command})

    def write_call(self, path, content):
        return Call("write", {"path": path, "content": content})

    def mcp_call(self, server, tool, arguments):
        return Call(f"{server}__{tool}", arguments)
