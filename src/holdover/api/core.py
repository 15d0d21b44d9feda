"""What every part of the library shares: the configuration, the store, and the project asked about."""

from __future__ import annotations

import os
import sqlite3
from functools import cached_property, wraps

from holdover import agents, config
from holdover.errors import UsageError
from holdover.find.choose import Scope
from holdover.find.project import Project
from holdover.store import sessions
from holdover.store.database import Database, explain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Concatenate, ParamSpec, Self, TypeVar

    from holdover.config import Config

    P = ParamSpec("P")
    C = TypeVar("C", bound="Core")
    R = TypeVar("R")
    Path = str | os.PathLike[str]


def explained(method: Callable[Concatenate[C, P], R]) -> Callable[Concatenate[C, P], R]:
    """Turn SQLite's errors into ours."""

    @wraps(method)
    def call(self: C, /, *args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return method(self, *args, **kwargs)
        except sqlite3.Error as error:
            raise explain(error, self.places.store) from error

    return call


class Core:
    def __init__(self, home: Path | None = None, *, env: Mapping[str, str] | None = None) -> None:
        self.env = dict(os.environ if env is None else env)
        self.places = config.places(self.env, None if home is None else os.fspath(home))
        self._pinned = bool(home or self.env.get("HOLDOVER_HOME"))
        self._database: Database | None = None
        self._notes: list[str] = []  # on the last catch-up, for the next brief
        self._locked_out = False
        self._asker: Scope | None = None  # set by a door that knows better than `env` who is asking

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    @cached_property
    def config(self) -> Config:
        """Loaded on first use, so that `doctor` and `uninstall` work with a broken one."""
        loaded = config.load(self.places)
        if model := loaded.section("keep").get("model"):
            from holdover.agents import headless

            headless.check(model.get("agent"), self.places.config_file)
        return loaded

    @property
    def _db(self) -> Database:
        if self._database is None:
            self._database = Database(self.config.places.store)
        return self._database

    def _project(self, cwd: Path | None) -> Project:
        try:
            folder = (
                os.getcwd() if cwd is None else os.path.abspath(self.config.places.expand(os.fspath(cwd)))
            )
        except FileNotFoundError:
            raise UsageError("the current folder has been deleted; name one with --cwd") from None
        return Project(self._db, self.config, folder)

    def _agent(self, name: str | None) -> str | None:
        """`name`, if it is a known agent's or one that sessions were recorded under."""
        if name and name.isprintable() and self._db.value("SELECT 1 FROM sessions WHERE agent = ?", name):
            return name
        return agents.load(name).name if name else None

    def _scope(self, agent: str | None, exclude: Iterable[str]) -> Scope:
        """Never the caller's own session, which an agent names in the environment of its commands."""
        caller = self._asker or Scope(
            None, [own for each in agents.every() for own in each.callers(self.env)]
        )
        dropped = [
            sessions.find(self._db, name).id for name in ([exclude] if isinstance(exclude, str) else exclude)
        ]
        return Scope(self._agent(agent), caller.without + dropped, caller.chat)
