"""What a session says about the world, in the form that the live checks test. Times are Unix times."""

from __future__ import annotations

from dataclasses import field
from typing import Literal

from holdover.light import light_dataclass


@light_dataclass
class Edit:
    """The session's last change to a file. `path` is absolute."""

    path: str
    at: int
    time: float
    removed: bool = False
    reverted: bool = False  # put back by name, or edited back to what it was


@light_dataclass
class Commit:
    """A commit that the session made. Quiet commits show no hash, and some show no subject."""

    sha: str | None
    subject: str | None
    at: int
    time: float


@light_dataclass
class Run:
    """The last run of one kind. `passed` is None if it never finished or its result cannot be told."""

    kind: Literal["tests", "build", "deploy"]
    command: str
    passed: bool | None
    at: int
    time: float


@light_dataclass
class Service:
    """Something that the session started and did not stop: a server, or a command in the background."""

    command: str
    at: int
    time: float
    port: int | None = None
    pid: int | None = None


@light_dataclass
class Mention:
    """A URL, or the absolute path of a screenshot or other artifact."""

    value: str
    at: int


@light_dataclass
class Claims:
    cwd: str | None
    branch: str | None
    started: float
    ended: float
    edits: list[Edit] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    urls: list[Mention] = field(default_factory=list)
    artifacts: list[Mention] = field(default_factory=list)
    swept: int = 0  # the last command that may have taken edits away, such as `git stash`
    last_command: int = 0
