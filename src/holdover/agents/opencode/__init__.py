"""OpenCode: one SQLite database, or before 1.2 a JSON file for each session, message and part."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents import open_sessions, sqlite
from holdover.agents.base import Agent, Env, Head, Reading, Source, folder, subfolders
from holdover.model import Event


def root(env: Env) -> str:
    """The data folder. OpenCode uses the XDG layout on every system."""
    return os.path.join(folder(env, "XDG_DATA_HOME", ".local", "share"), "opencode")


def config_folder(env: Env) -> str:
    """OPENCODE_CONFIG_DIR only adds a folder: this one is always read."""
    return os.path.join(folder(env, "XDG_CONFIG_HOME", ".config"), "opencode")


def databases_in(directory: str) -> list[str]:
    """Each release channel has a database of its own."""
    try:
        names = sorted(os.listdir(directory))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [os.path.join(directory, n) for n in names if n.startswith("opencode") and n.endswith(".db")]


def _databases(env: Env) -> list[str]:
    found = databases_in(root(env))
    if name := env.get("OPENCODE_DB"):
        path = os.path.normpath(os.path.join(root(env), name))
        if path not in found and os.path.isfile(path):
            found.append(path)
    return found


class OpenCode(Agent):
    name = "opencode"
    deletes_undone = True
    reset_command = "/new"

    def shelves(self, env: Env) -> Iterable[str]:
        return _databases(env) + subfolders(os.path.join(root(env), "storage", "session"))

    def sources(self, shelf: str) -> Iterable[Source]:
        if os.path.isdir(shelf):
            from holdover.agents.opencode import files

            return files.sources(shelf)
        from holdover.agents.opencode import database

        return database.sources(shelf)

    def sources_at(self, path: str) -> Iterable[Source]:
        from holdover.agents.opencode import database, files

        if path.endswith(".json"):
            return files.sources_at(path)
        return database.sources(path) if database.is_ours(path) else ()

    def head(self, source: Source) -> Head | None:
        from holdover.agents.opencode import database, files

        return database.head(source) if source.name else files.head(source)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        from holdover.agents.opencode import database

        return bool(source.name) and database.has_only_grown(source, state)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        from holdover.agents.opencode import database, files

        return database.events(source, reading) if source.name else files.events(source, reading)

    def running(self, env: Env) -> Collection[str]:
        from holdover.agents.opencode import database

        def candidates(arguments: list[str], started: float) -> Iterator[tuple[str, str | None, float]]:
            for heads in sqlite.ask_each(_databases(env), database.active_since, started):
                for head in heads:
                    # A scripted run has ended with its process, unless this is one.
                    if not head.parent and (not head.headless or "run" in arguments or head.id in arguments):
                        yield head.id, head.cwd, head.last

        return open_sessions.find(lambda words: open_sessions.program(words[0]) == "opencode", candidates)

    def templates(self, env: Env, cwd: str | None) -> Iterable[tuple[str, str]]:
        from holdover.agents.opencode import commands

        return commands.texts(env, cwd)

    def callers(self, env: Env) -> Collection[str]:
        """Its commands are told only that OpenCode runs them, so any open session may be the one."""
        return self.running(env) if env.get("OPENCODE_PID") else ()


AGENT = OpenCode()
