"""The one vocabulary: events, sessions, and what a brief holds. `reports` has the other public types."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal

Kind = Literal["prompt", "reply", "question", "command", "edit", "plan", "summary", "tool", "failure"]
Status = Literal["active", "completed", "interrupted", "abandoned"]
Ending = Literal["question", "done", "cut_off", "limit", "error", "empty"]
Outcome = Literal["found", "elsewhere", "empty", "none", "ambiguous", "needs_source", "log"]
Need = Literal["question", "cut_off", "failing", "uncommitted"]
Verdict = Literal["holds", "changed", "unknown"]
FileState = Literal["unchanged", "changed", "deleted", "unknown"]
CheckKind = Literal["cwd", "git", "tests", "build", "deploy", "port", "process", "url", "artifact"]
Author = Literal["user", "agent", "model"]
SkillChange = Literal["drafted", "added", "edited"]

ONLY_PASTED = "[pasted text]"  # the text of a prompt in which nothing was typed


@dataclass(slots=True, eq=False)
class Event:
    """One thing that happened in a session. docs/store.md lists what `data` holds for each kind.

    `key` identifies the event for good: it keeps its number when the session is read again, and two
    sessions that hold the same key are copies of one another. An event with `amends` set adds its
    `data` (and its `text`, if any) to the earlier event with that key: a command's result, say.
    """

    kind: Kind
    key: str
    time: float
    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    amends: bool = field(default=False, kw_only=True)
    at: int = field(default=0, kw_only=True)  # its number in the session, printed as #12; 0 until stored
    cwd: str | None = field(default=None, init=False)  # where the session was; it is not stored


@dataclass
class Record:
    """A result of the library."""

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON values."""
        return {each.name: plain(getattr(self, each.name)) for each in fields(self)}


def plain(value: Any) -> Any:
    """`value` with every record in it turned into a dict."""
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


@dataclass
class Session(Record):
    """A session, as listed. `short_id` is the shortest form of `id` that is printed and accepted.

    One that was pulled or imported has the `machine` that it ran on, and if it is a colleague's, its `owner`.
    """

    id: str
    agent: str
    title: str
    cwd: str | None
    branch: str | None
    started_at: str | None
    ended_at: str | None
    prompts: int
    source_exists: bool
    status: Status
    ending: Ending
    short_id: str
    owner: str | None = None
    machine: str | None = None
    thread: str = ""

    @property
    def origin(self) -> str:
        """`owner` and `machine` in words; empty for a session of this machine."""
        return ", ".join(
            filter(None, (self.owner and f"{self.owner}'s", self.machine and f"on {self.machine}"))
        )


@dataclass
class Line(Record):
    """A line of a brief, and the event and the session that it comes from."""

    text: str
    at: int | None
    session: str | None = None


@dataclass
class Question(Record):
    text: str
    options: list[str]
    at: int
    session: str | None = None


@dataclass(kw_only=True)
class Loop(Session):
    """A session that left something open. `need` says what."""

    need: Need
    next_step: Line
    question: Question | None


@dataclass
class Thread(Record):
    """One piece of work. `sessions` are ids, the oldest first. It is `open` while something in it waits."""

    id: str
    title: str
    state: Literal["open", "done"]
    sessions: list[str]
    cwd: str | None
    branch: str | None
    started_at: str | None
    ended_at: str | None
    question: Question | None
    next_step: Line | None


@dataclass
class Note(Record):
    """A handoff that was written on purpose. `session` is the one of its `thread` that it is kept with."""

    id: str
    thread: str
    session: str
    author: Author
    written_at: str | None
    text: str
    decided: list[str]
    dead_ends: list[str]
    open: list[str]
    next: str | None


@dataclass
class File(Record):
    path: str
    now: FileState


@dataclass
class Command(Record):
    command: str
    exit: int | None
    at: int


@dataclass
class Check(Record):
    """What a live check found. `holds` means as the session left it, good or bad."""

    kind: CheckKind
    subject: str
    verdict: Verdict
    detail: str


@dataclass
class KnownError(Record):
    """An error that was met before. `gone` shows that it went away, after the `fix`; null if nothing does."""

    error: Line
    thread: str
    title: str
    met_at: str | None
    tried: list[Line]
    dead_ends: list[Line]
    cause: Line | None
    fix: list[Line]
    gone: Line | None
    text: str = ""


@dataclass
class Hit(Record):
    """`known_error` is set if the query holds an error that this session met.

    `corrected` maps each misspelt word of the query to the one that was searched for.
    """

    session: Session
    score: float
    snippet: str
    at: int | None
    known_error: KnownError | None = None
    corrected: dict[str, str] = field(default_factory=dict)


@dataclass
class Brief(Record):
    """The answer to "where were we?"."""

    outcome: Outcome
    session: Session | None = None
    candidates: list[Session] = field(default_factory=list)
    question: Question | None = None
    goal: Line | None = None
    last_request: Line | None = None
    in_reply_to: Line | None = None
    result: Line | None = None
    next_step: Line | None = None
    instructions: list[Line] = field(default_factory=list)
    decisions: list[Line] = field(default_factory=list)
    errors: list[Line] = field(default_factory=list)
    todos: list[Line] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    related: list[Hit] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    behind: bool = False
    text: str = ""
    thread: Thread | None = None
    dead_ends: list[Line] = field(default_factory=list)
    remaining: list[Line] = field(default_factory=list)
    note: Note | None = None


@dataclass
class Entry(Record):
    """An event, as shown."""

    at: int
    kind: Kind
    time: str | None
    text: str


@dataclass
class Problem(Record):
    """A line, file or folder that could not be read. `line` is null unless one line is at fault."""

    path: str
    line: int | None
    reason: str


@dataclass
class SyncReport(Record):
    """`sessions` counts the whole store; the other fields describe this run."""

    sessions: int = 0
    added: int = 0
    updated: int = 0
    skipped_lines: int = 0
    errors: list[str] = field(default_factory=list)


@dataclass
class MemorySource(Record):
    """`at` is null if the session's agent added the memory itself."""

    session: str
    at: int | None


@dataclass
class Memory(Record):
    """`state` is active, proposed or superseded. `stated_at` is the time of its latest evidence.

    `replaces` is the id of the memory that it superseded, or will once it is accepted. `doubts` are later
    words of the user's that may change it; they are given where the memories of one place are listed.
    """

    id: str
    text: str
    kind: str
    project: str | None
    state: str
    source: MemorySource | None
    chat: str | None
    stated_at: str | None
    replaces: str | None
    short_id: str
    pinned: bool = False
    doubts: list[str] = field(default_factory=list)


@dataclass
class Flag(Record):
    """`project`, `agent` and `chat` say whose start it waits for; null is anyone's."""

    name: str
    path: str
    set_at: str | None
    stale: bool
    next: str | None
    data: dict[str, str]
    project: str | None
    agent: str | None
    chat: str | None
