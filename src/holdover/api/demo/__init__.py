"""A made-up week of work, played in a temporary home. Nothing of the user's is read or written."""

from __future__ import annotations

import os
import subprocess
import time
import tomllib
from datetime import date, datetime, timedelta
from importlib import resources
from pathlib import Path
from typing import Any

from holdover.api import noting, recording, remembering
from holdover.api.context import Context
from holdover.model import Kind
from holdover.system.deadline import which

STEP_SECONDS = 60
LATEST = 2 * 3600 + 900  # seconds since today's session began


def environment(home: str) -> dict[str, str]:
    home = os.path.realpath(home)
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    return kept | {"HOME": home, "HOLDOVER_HOME": os.path.join(home, "holdover")}


def play(context: Context) -> str:
    """Into a store with that `environment`. Returns the project's folder."""
    week = tomllib.loads(resources.files(__name__).joinpath("week.toml").read_text(encoding="utf-8"))
    stage = Stage(context, Path(context.places.user_home, "shop"), _start(30))
    context.now = lambda: stage.now
    for name, text in week["files"].items():
        stage.write(name, text)
    stage.git("init", "--template=")
    stage.git("symbolic-ref", "HEAD", "refs/heads/main")
    stage.commit("Open the shop")
    for session in week["sessions"]:
        stage.now = _start(session["days_ago"])
        for step in session["steps"]:
            stage.now += STEP_SECONDS
            stage.act(session["agent"], session["id"], step)
    context.now = time.time
    return str(stage.folder)


def _start(days_ago: int) -> float:
    day = date.today() - timedelta(days_ago)
    return datetime(day.year, day.month, day.day, 10).timestamp() if days_ago else time.time() - LATEST


class Stage:
    """The project's files, its repository if git is here, and the week's clock."""

    def __init__(self, context: Context, folder: Path, now: float) -> None:
        self.context = context
        self.folder = folder
        self.now = now

    def act(self, agent: str, session: str, step: dict[str, Any]) -> None:
        def record(kind: Kind, text: str, **data: object) -> None:
            recording.record(
                self.context, session, kind, text, agent=agent, cwd=self.folder, time=self.now, data=data
            )

        match step:
            case {"prompt": text}:
                record("prompt", text)
            case {"reply": text}:
                record("reply", text, final=step.get("final", True))
            case {"write": name, "text": text}:
                record("edit", self.write(name, text), ok=True)
            case {"run": command, "output": output}:
                record("command", command, output=output, exit=step.get("exit", 0))
            case {"commit": subject}:
                record("command", f'git commit -am "{subject}"', output=self.commit(subject), exit=0)
            case {"remember": text}:
                remembering.remember(self.context, text, cwd=self.folder, session=session, kind="preference")
            case {"note": text, "next": then}:
                content = noting.content_of(text, then, (), (), ())
                noting.add(self.context, content, session, self.folder, "agent")
            case {"by_hand": name, "text": text}:
                self.now += 1800
                self.write(name, text)

    def write(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        os.utime(path, (self.now, self.now))
        return str(path)

    def commit(self, subject: str) -> str:
        self.git("add", "--all")
        return self.git("commit", "--message", subject)

    def git(self, *arguments: str) -> str:
        """With none of the user's settings or hooks. Without git, the week has no repository."""
        program = which("git")
        if program is None:
            return ""
        env = self.context.env | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "Demo", f"GIT_{role}_EMAIL": "demo@example.com"}
            env[f"GIT_{role}_DATE"] = f"@{int(self.now)} +0000"
        done = subprocess.run(
            [program, *arguments],
            cwd=self.folder,
            env=env,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        return done.stdout
