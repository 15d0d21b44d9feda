"""What each open session has been told, so that nothing is told twice. `quiet` reads it at every prompt."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

KEPT_SECONDS = 30 * 86400


class Told(NamedTuple):
    waiting: bool = False  # for its first prompt
    threads: tuple[str, ...] = ()  # whose briefs its context holds
    left: str = ""  # the session that its window had before
    heeded: tuple[str, ...] = ()  # the signs of its end on which it has been asked for a note
    errors: tuple[str, ...] = ()  # the earlier ones that it has been told of, each as `session#event`
    owed: str = ""  # the start that it could not be told of, and that its next prompt stands in for


def _path(data: str, agent: str, session: str) -> str:
    name = "".join(c if c.isascii() and (c.isalnum() or c == "-") else f"_{ord(c):x}" for c in session)
    return os.path.join(data, "hooks", "sessions", f"{agent}.{name[-200:]}")


def get(data: str, agent: str, session: str) -> Told | None:
    try:
        with open(_path(data, agent, session), "rb") as file:
            waiting, threads, left, heeded, errors, owed = json.loads(file.read(2**16))
        return Told(bool(waiting), tuple(threads), str(left), tuple(heeded), tuple(errors), str(owed))
    except (OSError, ValueError, TypeError):
        return None


def put(data: str, agent: str, session: str, told: Told) -> None:
    """With no note, the session's transcript tells whether a prompt is its first."""
    path = _path(data, agent, session)
    try:
        for folder in (data, os.path.join(data, "hooks"), os.path.dirname(path)):
            os.makedirs(folder, mode=0o700, exist_ok=True)
        with open(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600), "w", encoding="ascii") as file:
            json.dump(told, file)
    except OSError:
        with suppress(OSError):
            os.unlink(path)


def prune(data: str) -> None:
    with suppress(OSError), os.scandir(os.path.join(data, "hooks", "sessions")) as entries:
        for entry in entries:
            if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                os.unlink(entry.path)
