"""A temporary HOME, with Holdover run in it as a library or as a command."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from holdover import Holdover
from tests.support.transcripts import ClaudeSession, CodexSession

COMMAND = shutil.which("holdover", path=os.path.dirname(sys.executable))


class Home:
    def __init__(self, path):
        self.path = Path(path).resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        self.data = self.path / "holdover"
        self.env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        self.env |= {"HOME": str(self.path), "HOLDOVER_HOME": str(self.data), "LANG": "C.UTF-8", "TZ": "UTC"}
        self.env["HOLDOVER_CLAUDE_MANAGED_DIR"] = str(self.path / "managed")

    def folder(self, name):
        (self.path / name).mkdir(parents=True, exist_ok=True)
        return self.path / name

    def configure(self, text):
        self.data.mkdir(exist_ok=True)
        (self.data / "config.toml").write_text(text, encoding="utf-8")

    def claude(self, cwd, **options):
        return ClaudeSession(self.path, cwd, **options)

    def codex(self, cwd, **options):
        return CodexSession(self.path, cwd, **options)

    def library(self, **env):
        return Holdover(env=self.env | env)

    def brief(self, cwd=None, **options):
        """Sync, then resume."""
        with self.library() as holdover:
            holdover.sync()
            return holdover.resume(cwd=cwd or self.path, **options)

    def sync(self, *paths):
        with self.library() as holdover:
            return holdover.sync(*paths)

    def sessions(self, cwd=None, **options):
        with self.library() as holdover:
            holdover.sync()
            return holdover.sessions(cwd, **options)

    def events(self, session, kind=None):
        with self.library() as holdover:
            holdover.sync()
            return [event for event in holdover.show(session).events if kind in (None, event.kind)]

    def run(self, *arguments, cwd=None, stdin="", env=None):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            cwd=cwd or self.path,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def rows(self, sql):
        """From the tables that docs/store.md describes."""
        with closing(sqlite3.connect(self.data / "holdover.db")) as db:
            return db.execute(sql).fetchall()

    def stored_bytes(self):
        """All that Holdover has written."""
        return b"".join(path.read_bytes() for path in self.data.rglob("*") if path.is_file())
