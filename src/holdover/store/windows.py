"""Which session each process has open, as its hook said, for agents that leave no marker of their own."""

from __future__ import annotations

import os

from holdover.system.processes import alive

FOLDER = "windows"  # beside the store, with a folder for each agent and a file for each process


def note(data: str, agent: str, pid: int, session: str | None) -> None:
    """None says that the process has closed its session."""
    folder = os.path.join(data, FOLDER, agent)
    try:
        for path, is_live in _markers(folder):
            if not is_live or os.path.basename(path) == str(pid):
                os.unlink(path)
        if session:
            for each in (data, os.path.dirname(folder), folder):
                os.makedirs(each, mode=0o700, exist_ok=True)
            with open(os.path.join(folder, str(pid)), "w", encoding="utf-8") as file:
                file.write(session)
    except OSError:
        return  # a brief matters more, and the next write to the store reports the cause


def open_sessions(data: str, agent: str) -> set[str]:
    found = set()
    for path, is_live in _markers(os.path.join(data, FOLDER, agent)):
        if is_live:
            with open(path, encoding="utf-8", errors="replace") as file:
                found.add(file.read(1000))
    return found


def _markers(folder: str) -> list[tuple[str, bool]]:
    """A marker survives a kill, and its process id may since have gone to another program."""
    if not os.path.isdir(folder):
        return []
    with os.scandir(folder) as entries:
        return [(e.path, alive(int(e.name), e.stat().st_mtime)) for e in entries if e.name.isdecimal()]
