"""Which session a window had before /clear, for an agent whose start does not say.

Such an agent ends the old session just before it starts the new one. So the end leaves a note under the
window's process, or under its folder if that process cannot be found, and the start takes the note away.
"""

from __future__ import annotations

import os
import time
import zlib
from contextlib import suppress

from holdover.system.atomic import write_atomically

_PREFIX = "left-"
_FRESH = 60  # seconds; an older note is of a start that never came


def put(notes: str, pid: int | None, cwd: str, session: str) -> None:
    path = _file(notes, pid, cwd)
    if pid is None and _read(path) not in (None, session):
        session = ""  # two windows of this folder were cleared at once, and either start may come first
    with suppress(OSError):  # the new session is then told of the folder's latest work
        write_atomically(path, session.encode())
        for name in os.listdir(notes):
            if name.startswith(_PREFIX) and not _is_fresh(os.path.join(notes, name)):
                os.unlink(os.path.join(notes, name))


def take(notes: str, pid: int | None, cwd: str) -> str:
    """Empty if it is not known."""
    path = _file(notes, pid, cwd)
    session = _read(path)
    with suppress(OSError):
        os.unlink(path)
    return session or ""


def _file(notes: str, pid: int | None, cwd: str) -> str:
    window = str(pid) if pid else f"in-{zlib.crc32(cwd.encode(errors='backslashreplace')):08x}"
    return os.path.join(notes, _PREFIX + window)


def _read(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(1000) if _is_fresh(path) else None
    except OSError:
        return None


def _is_fresh(path: str) -> bool:
    return abs(time.time() - os.path.getmtime(path)) < _FRESH
