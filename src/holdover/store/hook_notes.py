"""What a hook can tell of a session, and the agent's files cannot.

The notes are plain files beside the store, so that the hook of a scripted run need not open the store.
"""

from __future__ import annotations

import os

from holdover.agents.base import Agent, Env
from holdover.places import expand, user_home
from holdover.system.processes import alive

ATTENDED = "attended.txt"
HOMES = "homes"  # holds a file for each agent, with a line for each of its folders
WINDOWS = "windows"  # holds a folder for each agent and a file for each process
_USUAL = "default"  # the line for the folder that an agent uses when no variable moves it


def note_attendance(data: str, agent: str, session: str, *, by_person: bool) -> None:
    """Whether a person sat before the session."""
    line = f"{'person' if by_person else 'script'} {agent} {session}"
    if not line.isprintable():
        return
    try:
        os.makedirs(data, mode=0o700, exist_ok=True)
        descriptor = os.open(os.path.join(data, ATTENDED), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(f"{line}\n")
    except OSError:
        return  # a brief matters more, and the next write to the store reports the cause


def attendance(data: str) -> dict[str, bool]:
    """By "agent session". The last note counts: a person may take over what a script began."""
    try:
        with open(os.path.join(data, ATTENDED), encoding="utf-8", errors="replace") as file:
            lines = [line.strip().partition(" ") for line in file]
    except OSError:
        return {}
    return {session: who == "person" for who, _, session in lines}


def note_home(data: str, agent: Agent, env: Env) -> None:
    """Where the agent keeps its files in this environment, so that they are read in any other too."""
    if agent.home_variable and (home := _home(agent, env)).isprintable() and home not in _homes(data, agent):
        _write_homes(data, agent, [home], os.O_APPEND)


def forget_home(data: str, agent: Agent, env: Env) -> None:
    if (home := _home(agent, env)) in (known := _homes(data, agent)):
        _write_homes(data, agent, [other for other in known if other != home], os.O_TRUNC)


def environments(data: str, agent: Agent, env: Env) -> list[Env]:
    """`env` as it is for each of the agent's homes: those that were noted, in their order, and its own."""
    if not agent.home_variable:
        return [env]
    own = _home(agent, env)
    homes = dict.fromkeys([*_homes(data, agent), own])
    return [
        env if home == own else {**env, agent.home_variable: "" if home == _USUAL else home} for home in homes
    ]


def _home(agent: Agent, env: Env) -> str:
    given = env.get(agent.home_variable or "")
    return os.path.abspath(expand(given, user_home(env))) if given else _USUAL


def _homes(data: str, agent: Agent) -> list[str]:
    try:
        with open(os.path.join(data, HOMES, agent.name), encoding="utf-8", errors="replace") as file:
            return [line for line in file.read().splitlines() if line == _USUAL or os.path.isabs(line)]
    except OSError:
        return []


def _write_homes(data: str, agent: Agent, homes: list[str], mode: int) -> None:
    try:
        for each in (data, os.path.join(data, HOMES)):
            os.makedirs(each, mode=0o700, exist_ok=True)
        descriptor = os.open(os.path.join(data, HOMES, agent.name), os.O_WRONLY | os.O_CREAT | mode, 0o600)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.writelines(f"{home}\n" for home in homes)
    except OSError:
        return  # a brief matters more, and the next write to the store reports the cause


def note_window(data: str, agent: str, pid: int, session: str | None) -> None:
    """Which session a process has open, for agents that leave no marker. None says that it has closed it."""
    folder = os.path.join(data, WINDOWS, agent)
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


def session_in(data: str, agent: str, pid: int) -> str:
    """The session that was last noted for a process. Empty if there is none."""
    path = os.path.join(data, WINDOWS, agent, str(pid))
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(1000) if alive(pid, os.path.getmtime(path)) else ""
    except OSError:
        return ""


def open_sessions(data: str, agent: str) -> set[str]:
    found = set()
    for path, is_live in _markers(os.path.join(data, WINDOWS, agent)):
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
