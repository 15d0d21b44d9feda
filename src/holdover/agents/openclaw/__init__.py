"""OpenClaw: a database in `agents/<agent>/agent/`, and older files in `agents/<agent>/sessions/`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents.base import Agent, Env, Head, Reading, Source, folder, subfolders
from holdover.agents.sqlite import ask_each
from holdover.model import Event

DATABASE = os.path.join("agent", "openclaw-agent.sqlite")


def root(env: Env) -> str:
    profile = env.get("OPENCLAW_PROFILE", "").strip()
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    return folder({**env, "HOME": folder(env, "OPENCLAW_HOME")}, "OPENCLAW_STATE_DIR", name)


def _of_each_agent(env: Env, *names: str) -> list[str]:
    agents = subfolders(os.path.join(root(env), "agents"))
    return [path for agent in agents for name in names if os.path.exists(path := os.path.join(agent, name))]


def databases(env: Env) -> list[str]:
    return _of_each_agent(env, DATABASE)


def current_id(env: Env, session_id: str) -> str:
    """Our id for what OpenClaw calls `session_id` now: it keeps its id across `/new`, and we do not."""
    from holdover.agents.openclaw import database

    return next(filter(None, ask_each(databases(env), database.current_id, session_id)), session_id)


class OpenClaw(Agent):
    name = "openclaw"
    reset_command = "/reset"
    serves_chats = True

    def shelves(self, env: Env) -> Iterable[str]:
        return _of_each_agent(env, DATABASE, "sessions")

    def sources(self, shelf: str) -> Iterable[Source]:
        from holdover.agents.openclaw import archive, database

        return database.sources(shelf) if shelf.endswith(DATABASE) else archive.sources(shelf)

    def sources_at(self, path: str) -> Iterable[Source]:
        from holdover.agents.openclaw import archive, database

        if database.is_store(path):
            return database.sources(path)
        return [Source.of_file(path)] if archive.is_transcript(path) else []

    def head(self, source: Source) -> Head | None:
        from holdover.agents.openclaw import archive, database

        return database.head(source) if source.name else archive.head(source)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        from holdover.agents.openclaw import database
        from holdover.agents.pi import transcript

        return database.can_continue(source, state) if source.name else transcript.can_continue(source, state)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        from holdover.agents.openclaw import archive, database
        from holdover.agents.openclaw.reader import Reader

        return (database.events if source.name else archive.events)(source, Reader(reading))

    def running(self, env: Env) -> Collection[str]:
        from holdover.agents.openclaw import database

        return {name for ids in ask_each(databases(env), database.running) for name in ids}


AGENT = OpenClaw()
