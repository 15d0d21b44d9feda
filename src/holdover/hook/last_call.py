"""The record of each agent's last call, which `doctor` reads."""

from __future__ import annotations

import json
import os
import time

from holdover.errors import HoldoverError
from holdover.redact import redact
from holdover.system.text import printable

SIZE = 512


def folder(data: str) -> str:
    return os.path.join(data, "hooks")


def _file(data: str, agent: str) -> str:
    return os.path.join(folder(data), f"{agent}.json")


def record(data: str, agent: str, event: str, error: str | None = None, *, unseen: bool = False) -> None:
    """An error is `unseen` if it came where the user cannot be told.

    One write of a fixed size, in place: replacing a file makes some file systems wait for the disk.
    """
    fields = {"time": time.time(), "event": event, "error": error} | ({"unseen": True} if unseen else {})
    content = json.dumps(fields).ljust(SIZE - 1) + "\n"
    try:
        for each in (data, folder(data)):
            os.makedirs(each, mode=0o700, exist_ok=True)
        flags = os.O_CREAT | os.O_WRONLY | getattr(os, "O_BINARY", 0)
        with open(os.open(_file(data, agent), flags, 0o600), "wb") as file:
            file.write(content.encode())
    except OSError:
        pass  # there is nowhere to say so


def last_failure(data: str, agent: str) -> dict[str, object]:
    """The record of the last call if that failed, and otherwise an empty one."""
    try:
        with open(_file(data, agent), "rb") as file:
            last = json.loads(file.read(SIZE))
        return dict(last) if last["error"] else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def describe(error: Exception) -> str:
    return one_line(_words(error))


def one_line(text: str) -> str:
    """Without secrets, and short enough for the record."""
    text = " ".join(printable(redact(text)).split())[:SIZE]
    while len(json.dumps(text)) > SIZE - 100:
        text = text[:-20]
    return text


def _words(error: Exception) -> str:
    """Other errors' words might quote the payload or a transcript."""
    if isinstance(error, HoldoverError):
        return str(error)
    if isinstance(error, OSError):
        reason = error.strerror or str(error)
        return f"{error.filename}: {reason}" if error.filename else reason
    return f"unexpected {type(error).__name__}"
