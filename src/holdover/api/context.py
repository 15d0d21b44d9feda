"""What every part of the library shares: the configuration, the store, and the project asked about."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from holdover import agents, config
from holdover.agents import headless
from holdover.config import Config
from holdover.errors import StoreError, UnknownSessionError, UsageError
from holdover.find.choose import Scope
from holdover.find.project import Project
from holdover.store import sessions
from holdover.store.database import TIMEOUT, Database, explain, obstacle
from holdover.store.opening import StandIn, open_store, refusal_of
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer

R = TypeVar("R")
Path = str | os.PathLike[str]

READERS_TIMEOUT = 1.0  # seconds; a reader has another way


class Context:
    """What every feature works with: the settings, the store, and who is asking."""

    def __init__(self, home: Path | None = None, *, env: Mapping[str, str] | None = None) -> None:
        self.env = dict(os.environ if env is None else env)
        self.places = config.places(self.env, None if home is None else os.fspath(home))
        self.pinned = bool(home or self.env.get("HOLDOVER_HOME"))
        self.database: Database | None = None
        self.notes: list[str] = []  # on the last catch-up, for the next brief
        self.locked_out = False
        self.only_reads = False  # set by a door that will write nothing, so that a copy of the store will do
        self.unattended = False  # set by a hook's detached process, which goes past mistakes in the settings
        self.durable = False  # every commit waits for the disk
        self.now: Callable[[], float] = time.time
        self.no_remote_until = 0.0  # on the monotonic clock
        self.asker: Scope | None = None  # set by a door that knows better than `env` who is asking

    def close(self) -> None:
        if self.database:
            self.database.close()
            self.database = None

    @cached_property
    def config(self) -> Config:
        """Loaded on first use, so that `doctor` and `uninstall` work with a broken one."""
        loaded = config.usable(self.places, needs="exclude") if self.unattended else config.load(self.places)
        if model := loaded.section("keep").get("model"):
            headless.check(model.get("agent"), self.places.config_file)
        return loaded

    @property
    def db(self) -> Database:
        if self.database is None:
            timeout = READERS_TIMEOUT if self.only_reads else TIMEOUT
            self.database = open_store(self.config.places.store, timeout)
            if self.durable:
                self.database.run("PRAGMA synchronous = FULL")
        return self.database

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn SQLite's errors into ours."""
        try:
            yield
        except sqlite3.Error as error:
            if isinstance(self.database, StandIn):
                self.database = None  # the next call tries the store itself again
            raise explain(error, self.places.store) from error

    def catch_up(self, read: Callable[[], R], in_a_copy: Callable[[], R]) -> R | None:
        """If the store cannot be written to, a door that only reads goes on with a copy in memory.

        Where that is too large, the store is read as it is, and None is returned.
        """
        self.notes, self.locked_out = [], False
        if isinstance(self.database, StandIn):
            self.close()
        try:
            if self.only_reads:
                self.db.timeout = min(self.db.timeout, READERS_TIMEOUT)
            if isinstance(db := self.db, StandIn):
                raise db.refusal
            return read()
        except (StoreError, sqlite3.Error) as error:
            refusal = refusal_of(error, self.places.store)
            if not self.only_reads:
                raise refusal from refusal.__cause__
        self.close()
        self.database = copy = StandIn(self.places.store, refusal, copy=True)
        if not copy.is_copy:
            self.fall_behind(refusal)
            return None
        self.notes = [f"The store is {obstacle(refusal)}, so what is new was read but not saved."]
        return copy.unsealed(in_a_copy)

    def fall_behind(self, refusal: StoreError) -> None:
        self.locked_out = True
        self.notes = [f"The store is {obstacle(refusal)}, so the newest activity may be missing."]

    def project(self, cwd: Path | None) -> Project:
        try:
            folder = (
                os.getcwd() if cwd is None else os.path.abspath(self.config.places.expand(os.fspath(cwd)))
            )
        except FileNotFoundError:
            raise UsageError("the current folder has been deleted; name one with --cwd") from None
        return Project(self.db, self.config, folder)

    def agent(self, name: str | None) -> str | None:
        """`name`, if it is a known agent's or one that sessions were recorded under."""
        if name and name.isprintable() and self.db.value("SELECT 1 FROM sessions WHERE agent = ?", name):
            return name
        return agents.load(name).name if name else None

    def scope(self, agent: str | None, exclude: Iterable[str]) -> Scope:
        """Never the caller's own session, which an agent names in the environment of its commands."""
        caller = self.caller()
        dropped = [
            sessions.find(self.db, name).id for name in ([exclude] if isinstance(exclude, str) else exclude)
        ]
        return replace(caller, agent=self.agent(agent), without=caller.without + dropped)

    def viewer(self) -> Viewer:
        """What the caller may see. The owner's own commands and programs see every chat."""
        caller = self.caller()
        viewer = Viewer.of(self.db, self.config, caller.chat).without(caller.without)
        return replace(viewer, every_chat=not (self.asker or caller.chat))

    def caller(self) -> Scope:
        """Who is asking: a door's caller, or else the session whose agent runs this process."""
        if self.asker:
            return replace(self.asker, owner_chats=self.config.owner_chats)
        callers = [(each, own) for each in agents.every() for own in each.callers(self.env)]
        chat = next(filter(None, (each.chat_of(self.env, own) for each, own in callers)), None)
        return Scope(None, [own for _, own in callers], chat, self.config.owner_chats)

    def may_see(self) -> Callable[[str | None], bool]:
        """By the chat that a thing belongs to. The owner's own commands and programs see every chat."""
        viewer = self.caller()
        return viewer.sees if self.asker or viewer.chat else lambda _: True

    def session(self, name: str, excluded: Collection[str] = (), agent: str | None = None) -> Stored:
        stored = sessions.find(self.db, name, excluded, agent)
        if not self.may_see()(stored.chat):
            raise UnknownSessionError(f"session {name!r} belongs to another chat, so it is not shown here")
        return stored
