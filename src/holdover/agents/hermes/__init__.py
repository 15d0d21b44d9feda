"""Hermes Agent: a `state.db` in its home and in each profile, shared by the CLI and the gateway's chats."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents import open_sessions, sqlite
from holdover.agents.base import Agent, Env, Head, Reading, Source, folder, subfolders
from holdover.agents.sqlite import ask_each
from holdover.config.places import local_app_data
from holdover.model import Event


def root(env: Env) -> str:
    """The home that Hermes uses in this environment, which may be a profile's."""
    if sys.platform == "win32" and not env.get("HERMES_HOME"):
        return os.path.join(local_app_data(env), "hermes")
    return folder(env, "HERMES_HOME", ".hermes")


def profile(directory: str) -> str | None:
    """The name of the profile whose home this is; None for the main home."""
    above, name = os.path.split(directory)
    return name if os.path.basename(above) == "profiles" else None


def homes(env: Env) -> list[str]:
    """The main home and every profile's, whichever of them is in use."""
    main = root(env)
    if profile(main):
        main = os.path.dirname(os.path.dirname(main))
    return [main, *sorted(subfolders(os.path.join(main, "profiles")))]


def _databases(env: Env) -> list[str]:
    return [path for each in homes(env) if os.path.isfile(path := os.path.join(each, "state.db"))]


def identify(env: Env, session_id: str) -> tuple[str, str | None] | None:
    """The id and the chat under which a session is stored; None if Hermes has not recorded it.

    Compression can give a conversation a new id. It is stored under its first.
    """
    return next(filter(None, _identities(env, session_id)), None)


def _identities(env: Env, session_id: str) -> list[tuple[str, str | None] | None]:
    """What each database that can be read says."""
    from holdover.agents.hermes import database

    own = os.path.join(root(env), "state.db")
    paths = sorted(_databases(env), key=lambda path: path != own)
    return list(ask_each(paths, database.identify, session_id))


class Hermes(Agent):
    name = "hermes"
    reset_command = "/reset"
    shell_stays = True
    serves_chats = True
    caller_variables = ("HERMES_SESSION_ID",)

    def shelves(self, env: Env) -> Iterable[str]:
        return _databases(env)

    def sources(self, shelf: str) -> Iterable[Source]:
        from holdover.agents.hermes import database

        return database.sources(shelf)

    def sources_at(self, path: str) -> Iterable[Source]:
        from holdover.agents.hermes import database, snapshot

        if path.endswith(".json"):
            return snapshot.sources_at(path)
        return database.sources(path) if database.is_ours(path) else ()

    def head(self, source: Source) -> Head | None:
        from holdover.agents.hermes import database, snapshot

        return database.head(source) if source.name else snapshot.head(source)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        from holdover.agents.hermes import database

        return bool(source.name) and database.has_only_grown(source, state)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        from holdover.agents.hermes import database, snapshot

        return database.events(source, reading) if source.name else snapshot.events(source, reading)

    def running(self, env: Env) -> Collection[str]:
        """Only the CLI's sessions: a gateway keeps every chat open, however long it has been idle."""
        from holdover.agents.hermes import database

        def is_cli(words: list[str]) -> bool:
            first, *rest = map(open_sessions.program, words[:2])
            named = first == "hermes" or (first.startswith("python") and rest == ["hermes"])
            return named and "gateway" not in words

        def candidates(_: list[str], started: float) -> Iterator[tuple[str, str | None, float]]:
            for heads in sqlite.ask_each(_databases(env), database.unended, started):
                yield from ((head.id, head.cwd, head.last) for head in heads)

        return open_sessions.find(is_cli, candidates)

    def callers(self, env: Env) -> Collection[str]:
        return [(identify(env, given) or (given,))[0] for given in super().callers(env)]

    def chat_of(self, env: Env, session: str) -> str | None:
        """A session that a sound database lacks may be anyone's. Without one, the gateway's key tells."""
        answers = _identities(env, session)
        if found := next(filter(None, answers), None):
            return found[1]
        return f"unknown:{session}" if answers else env.get("HERMES_SESSION_KEY") or None


AGENT = Hermes()
