"""What every part of the library shares: the configuration, the store, and the project asked about."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from holdover import agents, config
from holdover.agents import headless
from holdover.config import Config
from holdover.errors import StoreError, UsageError
from holdover.find.choose import Candidates
from holdover.find.present import Presenter
from holdover.find.project import Project
from holdover.light import light_dataclass
from holdover.store import sessions
from holdover.store.database import TIMEOUT, Database, explain, obstacle
from holdover.store.linked import link_what_is_due
from holdover.store.opening import StandIn, open_store, refusal_of
from holdover.store.viewer import UNRESTRICTED, Viewer
from holdover.system.paths import foreign

R = TypeVar("R")
Path = str | os.PathLike[str]

READERS_TIMEOUT = 1.0  # seconds; a reader has another way


@light_dataclass
class Caller:
    """Who is asking. `sessions` may each be the caller's. `chat` is None for the owner."""

    sessions: list[str]
    chat: str | None


class Context:
    """What every feature works with: the settings, the store, and who is asking."""

    def __init__(self, home: Path | None = None, *, env: Mapping[str, str] | None = None) -> None:
        self.env = dict(os.environ if env is None else env)
        self.places = config.places(self.env, None if home is None else os.fspath(home))
        self.pinned = bool(home or self.env.get("HOLDOVER_HOME"))
        self.database: Database | None = None
        self.notes: list[str] = []  # on the last catch-up, for the next brief
        self.locked_out = False
        self.only_reads = False  # nothing will be written, so a copy of the store will do
        self.unattended = False  # set by a hook's detached process, which goes past mistakes in the settings
        self.durable = False  # every commit waits for the disk
        self.now: Callable[[], float] = time.time
        self.no_remote_until = 0.0  # on the monotonic clock
        self.asker: Caller | None = None  # set by a server, which knows better than `env` who is asking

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
                self.database.wait_for_the_disk()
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
        """If the store cannot be written to, a caller that only reads goes on with a copy in memory.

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

    def presenter(self) -> Presenter:
        """For one answer, in which every session has its thread."""
        if not self.locked_out:
            link_what_is_due(self.db)
        return Presenter(self.db, self.env)

    def project(self, cwd: Path | None) -> Project:
        try:
            folder = os.getcwd() if cwd is None else self.config.places.expand(os.fspath(cwd))
            folder = folder if foreign(folder) else os.path.abspath(folder)
        except FileNotFoundError:
            raise UsageError("the current folder has been deleted; name one with --cwd") from None
        project = Project(self.db, self.config, folder)
        try:
            if project.gather(self.db, self.config):
                link_what_is_due(self.db, project.folders())
        except (StoreError, sqlite3.Error) as error:
            if not obstacle(error):  # else it is left to a run that can write
                raise
        return project

    def agent(self, name: str | None) -> str | None:
        """`name`, if it is a known agent's or one that sessions were recorded under."""
        if name and name.isprintable() and sessions.exist(self.db, UNRESTRICTED, name):
            return name
        return agents.load(name).name if name else None

    def caller(self) -> Caller:
        """A server's caller, or else the session whose agent runs this process and names it in `env`."""
        if self.asker:
            return self.asker
        callers = [(each, own) for each in agents.every() for own in each.callers(self.env)]
        chat = next(filter(None, (each.chat_of(self.env, own) for each, own in callers)), None)
        return Caller([own for _, own in callers], chat)

    def viewer(self) -> Viewer:
        """What the caller may see. The owner's own commands and programs see every chat."""
        caller = self.caller()
        viewer = Viewer.of(self.db, self.config, caller.chat).without(caller.sessions)
        return replace(viewer, every_chat=not (self.asker or caller.chat))

    def viewer_with_own(self) -> Viewer:
        """With the caller's own session: threads and their notes are listed and changed whole."""
        return replace(self.viewer(), own_sessions=())

    def candidates(
        self, project: Project, agent: str | None = None, exclude: Iterable[str] = ()
    ) -> Candidates:
        """The sessions that the caller may be given: never its own, nor those that `exclude` names."""
        caller = self.caller()
        names = [exclude] if isinstance(exclude, str) else exclude
        dropped = [sessions.find(self.db, UNRESTRICTED, name).id for name in names]
        asker = Viewer.before_folders(self.config, caller.chat).without(caller.sessions + dropped)
        return Candidates(project, asker, self.agent(agent))
