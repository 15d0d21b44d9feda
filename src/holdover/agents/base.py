"""What an agent's package provides, and what it is handed."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from stat import S_ISDIR
from typing import Any

from holdover.agents import sqlite
from holdover.config.places import expand, user_home
from holdover.model import Event

Env = Mapping[str, str]

MAX_LISTED_PROBLEMS = 20


class Source:
    """A session's file, or with `name` its part of a database. `stamp` changes when it does."""

    __slots__ = ("name", "path", "size", "stamp")

    def __init__(self, path: str, stamp: str, size: int, name: str = "") -> None:
        self.path = path
        self.stamp = stamp
        self.size = size
        self.name = name

    @classmethod
    def of_file(cls, path: str, stat: os.stat_result | None = None) -> Source:
        stat = stat or os.stat(path)
        return cls(path, f"{stat.st_size}:{stat.st_mtime_ns}", stat.st_size)


@dataclass
class Head:
    """What a quick look at a source tells: enough to know whose it is and whether to read it first."""

    id: str
    cwd: str | None
    last: float  # of its latest event, or later
    parent: str | None = None  # the session that ran this one as a subagent
    headless: bool = False


class Reading:
    """One pass over a source.

    `state` is the reader's own: JSON values that come back in the next pass, so that it can go on from
    where it ended. A reader whose sessions can move keeps their present folder there, as `cwd`.

    `facts` are about the session: title, named (a title that the user gave), cwd, branch
    (or first_branch, if only that at the start is recorded), headless, remote, chat (whose conversation it
    is, where one store holds several people's) and continues (the id of the session that it was forked
    from, or whose plan it carries out).
    """

    def __init__(self, head: Head, state: dict[str, Any] | None = None) -> None:
        self.head = head
        self.state: dict[str, Any] = state or {}
        self.facts: dict[str, Any] = {}
        self.skipped = 0
        self.problems: list[tuple[int | None, str]] = []
        self.unknown: dict[str, int] = {}

    def skip(self, line: int | None, reason: str) -> None:
        """Count a record that could not be read. The reason must not quote it: it may hold a secret."""
        self.skipped += 1
        if len(self.problems) < MAX_LISTED_PROBLEMS:
            self.problems.append((line, reason))

    def counts(self, event: Event, *, undone: bool = False) -> bool:
        """Whether an event belongs in the session. If so, it is marked as undone or as a subagent's."""
        if undone:
            event.data["undone"] = True
        if self.head.parent is not None:
            if event.kind == "prompt":  # a subagent's prompts are its parent's words
                return False
            event.data["sub"] = True
        return True

    def note_unknown(self, kind: object) -> None:
        """Count a record of a type that the reader does not know."""
        name = str(kind)[:60]
        if name in self.unknown or len(self.unknown) < MAX_LISTED_PROBLEMS:
            self.unknown[name] = self.unknown.get(name, 0) + 1


class Agent:
    """Finds and reads one agent's sessions. Every start-up loads this, so `read` imports the reader late.

    Sources stand on shelves: folders or databases. A shelf's stamp changes at least when a source is
    added or removed, which lets a quick sync leave other projects' shelves unopened.
    """

    name: str
    version: int = 1  # raise it when the reader improves, and its sessions are read again
    reset_command: str | None = None  # what a user types into it to begin a new session
    caller_variables: tuple[str, ...] = ()  # hold the session's id in the commands that the agent runs
    deletes_undone = False  # whether what is gone from a session was taken back by the user
    shell_stays = False  # whether a `cd` holds for later commands, though the transcript does not say so
    leaves_no_marker = False  # whether only its hook can tell which sessions it has open
    serves_chats = False  # whether one process of it may be talking to several people

    def shelves(self, env: Env) -> Iterable[str]:
        raise NotImplementedError

    def shelf_stamp(self, shelf: str) -> float:
        """When the shelf last changed."""
        status = os.stat(shelf)
        if S_ISDIR(status.st_mode):
            return status.st_mtime
        return sqlite.stamp(shelf)

    def sources(self, shelf: str) -> Iterable[Source]:
        raise NotImplementedError

    def sources_at(self, path: str) -> Iterable[Source]:
        """The sources in a file that the user named, if it is this agent's, wherever it lies."""
        return ()

    def head(self, source: Source) -> Head | None:
        """None if the source holds no session, or none yet."""
        raise NotImplementedError

    def parts(self, source: Source) -> Iterable[Source]:
        """Subagents' sources that are stored with this one and stand on no shelf."""
        return ()

    def with_parts(self, env: Env) -> list[str] | None:
        """The paths of the shelves' sources that may have parts, if that is quicker than asking each."""
        return None

    def cuts(self, sources: list[Source]) -> Mapping[str, int]:
        """If a rewind goes on in a new source: by path, from where each of a session's older ones is undone.

        The reader finds that number in `state["cut"]`.
        """
        return {}

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        """Whether the source has only grown since `state`. If not, it is read from its start."""
        return False

    def begins(self, source: Source) -> float:
        """The time of its earliest record, if the agent writes on into a new file after one is deleted."""
        return 0.0

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        raise NotImplementedError

    def titles_file(self, env: Env) -> str | None:
        """Where `titles` come from."""
        return None

    def titles(self, env: Env) -> Mapping[str, str]:
        """Titles by session id, if the agent keeps them outside the sessions."""
        return {}

    def templates(self, env: Env, cwd: str | None) -> Iterable[tuple[str, str]]:
        """The names and texts of the slash commands that it records as if the user had typed them out."""
        return ()

    def callers(self, env: Env) -> Collection[str]:
        """The id of the session that is running this process, if it is one of this agent's."""
        return [env[name] for name in self.caller_variables if name in env]

    def chat_of(self, env: Env, session: str) -> str | None:
        """Whose conversation one of the `callers` is; None if it is the owner's own."""
        return None

    def running(self, env: Env) -> Collection[str]:
        """The ids of the sessions that the agent has open now."""
        return ()


def folder(env: Env, variable: str, *default: str) -> str:
    """The folder that `variable` names, or else the one at `default` in the home folder."""
    home = user_home(env)
    return os.path.abspath(expand(env.get(variable, ""), home) or os.path.join(home, *default))


def subfolders(path: str) -> list[str]:
    try:
        with os.scandir(path) as entries:
            return [entry.path for entry in entries if entry.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        if os.path.isfile(path):  # a file further up, such as ~/.pi, is no agent's
            raise
        return []


def files(path: str, suffix: str | tuple[str, ...]) -> Iterator[Source]:
    """The regular files in a folder that end in `suffix` and are not empty."""
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.name.endswith(suffix) and entry.is_file():
                try:
                    stat = entry.stat()
                except FileNotFoundError:
                    continue
                if stat.st_size:
                    yield Source.of_file(entry.path, stat)
