"""What an agent's package provides, and what it is handed."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from importlib import import_module
from stat import S_ISDIR
from typing import Any

from holdover.agents import sqlite
from holdover.light import light_dataclass
from holdover.model import Event
from holdover.places import expand, user_home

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


@light_dataclass
class Head:
    """What a quick look at a source tells: enough to know whose it is and whether to read it first."""

    id: str
    cwd: str | None
    last: float  # of its latest event, or later
    parent: str | None = None  # the session that ran this one as a subagent
    headless: bool = False
    later_cwd: str | None = None  # the folder that its last records name, if sessions can move


class Reading:
    """One pass over a source.

    `state` is the reader's own: JSON values that come back in the next pass, so that it can go on from
    where it ended. A reader whose sessions can move keeps their present folder there, as `cwd`.
    If the agent records a move, the next event has the new folder in its data, as `moved_to`.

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


class Reader:
    """Reads one agent's sessions. Each agent's `reader` module has a `READER`.

    `sources_at`, `head` and `read` are required. The rest are abilities that an agent may lack.
    """

    def sources_at(self, path: str) -> Iterable[Source]:
        """The sources in a file that the user named, if it is this agent's, wherever it lies."""
        raise NotImplementedError

    def head(self, source: Source) -> Head | None:
        """None if the source holds no session, or none yet."""
        raise NotImplementedError

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        raise NotImplementedError

    # Optional: other ways of storing sessions.

    def sources(self, directory: str) -> Iterable[Source]:
        """The sources in a folder or a database, for an agent that has no `suffixes`."""
        return ()

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        """Whether the source has only grown since `state`. If not, it is read from its start."""
        return False

    def cuts(self, sources: list[Source]) -> Mapping[str, int]:
        """If a rewind goes on in a new source: by path, from where each of a session's older ones is undone.

        `read` finds that number in `state["cut"]`.
        """
        return {}

    def begins(self, source: Source) -> float:
        """The time of its earliest record, if the agent writes on into a new file after one is deleted."""
        return 0.0

    # Optional: what the agent keeps outside its sessions.

    def titles(self, env: Env) -> Mapping[str, str]:
        """Titles by session id, from the agent's `titles_file`."""
        return {}

    def templates(self, env: Env, cwd: str | None) -> Iterable[tuple[str, str]]:
        """The names and texts of the slash commands that it records as if the user had typed them out."""
        return ()

    # Optional: what goes on now. `Agent` asks these, when it cannot tell by itself.

    def running(self, env: Env) -> Collection[str]:
        return ()

    def callers(self, env: Env, named: list[str]) -> Collection[str]:
        """`named` are the ids that the `caller_variables` hold."""
        return named

    def chat_of(self, env: Env, session: str) -> str | None:
        return None


class Agent:
    """Where an agent's files are, and whether it is calling. Each agent's package has an `AGENT`.

    Every hook and `resume` loads this for all agents, so it is kept light: `reader` has the rest.
    `name` and `source_folders` are required.
    """

    name: str

    def source_folders(self, env: Env) -> Iterable[str]:
        """The folders or databases that hold its sessions."""
        raise NotImplementedError

    # Optional: facts about the agent.

    suffixes: tuple[str, ...] = ()  # of its files, if each holds a session; else the reader lists them
    version: int = 1  # raise it when the reader improves, and its sessions are read again
    home_variable: str | None = None  # moves its files, as people do to have a second account
    reset_command: str | None = None  # what a user types into it to begin a new session
    caller_variables: tuple[str, ...] = ()  # hold the session's id in the commands that the agent runs
    caller_hint: str | None = None  # a variable that is set where only the reader can tell who calls
    deletes_undone = False  # whether what is gone from a session was taken back by the user
    shell_stays = False  # whether a `cd` holds for later commands, though the transcript does not say so
    leaves_no_marker = False  # whether only its hook can tell which sessions it has open
    ids_repeat = False  # whether two machines may give one id to different sessions
    serves_chats = False  # whether one process of it may be talking to several people

    # Optional: its other files.

    def parts(self, source: Source) -> Iterable[Source]:
        """Subagents' sources that are stored with this one, outside the source folders."""
        return ()

    def with_parts(self, env: Env) -> list[str] | None:
        """The paths of the sources that may have parts, if that is quicker than asking each."""
        return None

    def titles_file(self, env: Env) -> str | None:
        """Where it keeps titles, if not in the sessions."""
        return None

    # What follows from the above.

    @cached_property
    def reader(self) -> Reader:
        """Loaded on first use, which spares a hook the readers of agents that have written nothing new."""
        reader: Reader = import_module(f"{type(self).__module__}.reader").READER
        return reader

    def folder_stamp(self, directory: str) -> float:
        """Changes at least when a source is added or removed, so a quick sync need not open the others."""
        status = os.stat(directory)
        if S_ISDIR(status.st_mode):
            return status.st_mtime
        return sqlite.stamp(directory)

    def sources(self, directory: str) -> Iterable[Source]:
        """Those in one of the `source_folders`."""
        return files(directory, self.suffixes) if self.suffixes else self.reader.sources(directory)

    def callers(self, env: Env) -> Collection[str]:
        """The id of the session that is running this process, if it is one of this agent's."""
        named = [env[name] for name in self.caller_variables if name in env]
        if self.caller_hint and env.get(self.caller_hint):
            return self.reader.callers(env, named)
        return named

    def chat_of(self, env: Env, session: str) -> str | None:
        """Whose conversation one of the `callers` is; None if it is the owner's own."""
        return self.reader.chat_of(env, session) if self.serves_chats else None

    def running(self, env: Env) -> Collection[str]:
        """The ids of the sessions that the agent has open now."""
        return self.reader.running(env)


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
