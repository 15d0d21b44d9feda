"""Which sessions are open, for agents that leave no marker: told from their processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable

from holdover.system import processes

# Given a process's arguments and start time: the id, folder and last activity of what it may have open.
Candidates = Callable[[list[str], float], Iterable[tuple[str, str | None, float]]]


def program(argument: str) -> str:
    return os.path.basename(argument).lower().removesuffix(".exe").lstrip(".")


def find(is_agent: Callable[[list[str]], bool], candidates: Candidates) -> set[str]:
    """For each of the agent's processes, the session of its folder that was last active since it started."""
    found = []
    for pid in processes.pids():
        arguments = processes.arguments(pid)
        if arguments and is_agent(arguments):
            started, folder = processes.start_time(pid), processes.folder(pid)
            if started and folder:
                found.append((started, folder, arguments))
    ids: set[str] = set()
    for started, folder, arguments in sorted(found, reverse=True):
        possible = [
            (last, session)
            for session, cwd, last in candidates(arguments, started)
            if last >= started and session not in ids and cwd and os.path.realpath(cwd) == folder
        ]
        if possible:
            ids.add(max(possible)[1])
    return ids
