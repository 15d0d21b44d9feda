"""Sessions and events: the one vocabulary. No I/O."""

from __future__ import annotations

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from holdover.handoff.records import Flag
    from holdover.keep.records import Memory

    Kind = Literal["prompt", "reply", "question", "command", "edit", "plan", "summary", "tool", "failure"]
    Status = Literal["active", "completed", "interrupted", "abandoned"]
    Ending = Literal["question", "done", "cut_off", "limit", "error", "empty"]
    Outcome = Literal["found", "elsewhere", "empty", "none", "ambiguous", "needs_source"]
    Need = Literal["question", "cut_off", "failing", "uncommitted"]
    Verdict = Literal["holds", "changed", "unknown"]
    FileState = Literal["unchanged", "changed", "deleted", "unknown"]
    CheckKind = Literal["cwd", "git", "tests", "build", "deploy", "port", "process", "url", "artifact"]

ONLY_PASTED = "[pasted text]"  # the text of a prompt in which nothing was typed


class Event:
    """One thing that happened in a session. docs/store.md lists what `data` holds for each kind.

    `key` identifies the event for good: it keeps its number when the session is read again, and two
    sessions that hold the same key are copies of one another. An event with `amends` set adds its
    `data` (and its `text`, if any) to the earlier event with that key: a command's result, say.
    """

    __slots__ = ("amends", "at", "cwd", "data", "key", "kind", "text", "time")

    def __init__(
        self,
        kind: Kind,
        key: str,
        time: float,
        text: str = "",
        data: dict[str, Any] | None = None,
        *,
        amends: bool = False,
        at: int = 0,
    ) -> None:
        self.kind = kind
        self.key = key
        self.time = time
        self.text = text
        self.data = {} if data is None else data
        self.amends = amends
        self.at = at
        self.cwd: str | None = None  # where the session was, while it is being read; it is not stored

    def __repr__(self) -> str:
        return f"Event(#{self.at} {self.kind} {self.text[:60]!r} {self.data})"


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

    @property
    def origin(self) -> str:
        """`owner` and `machine` in words; empty for a session of this machine."""
        return ", ".join(
            filter(None, (self.owner and f"{self.owner}'s", self.machine and f"on {self.machine}"))
        )


class Line(Record):
    """A line of a brief, and the event that it comes from."""

    text: str
    at: int | None


class Question(Record):
    text: str
    options: list[str]
    at: int


class Loop(Session):
    """A session that left something open. `need` says what."""

    need: Need  # type: ignore[misc]  # a record's required fields may follow its optional ones
    next_step: Line  # type: ignore[misc]
    question: Question | None  # type: ignore[misc]


class File(Record):
    path: str
    now: FileState


class Command(Record):
    command: str
    exit: int | None
    at: int


class Check(Record):
    """What a live check found. `holds` means as the session left it, good or bad."""

    kind: CheckKind
    subject: str
    verdict: Verdict
    detail: str


class Hit(Record):
    session: Session
    score: float
    snippet: str
    at: int | None


class Brief(Record):
    """The answer to "where were we?"."""

    outcome: Outcome
    session: Session | None = None
    candidates: list[Session] = []
    question: Question | None = None
    goal: Line | None = None
    last_request: Line | None = None
    in_reply_to: Line | None = None
    result: Line | None = None
    next_step: Line | None = None
    instructions: list[Line] = []
    decisions: list[Line] = []
    errors: list[Line] = []
    todos: list[Line] = []
    files: list[File] = []
    commands: list[Command] = []
    checks: list[Check] = []
    related: list[Hit] = []
    memories: list[Memory] = []
    flags: list[Flag] = []
    notes: list[str] = []
    behind: bool = False
    text: str = ""


class Entry(Record):
    """An event, as shown."""

    at: int
    kind: Kind
    time: str | None
    text: str


class Transcript(Record):
    session: Session
    events: list[Entry]


class Problem(Record):
    """A line, file or folder that could not be read. `line` is null unless one line is at fault."""

    path: str
    line: int | None
    reason: str


class SyncReport(Record):
    """`sessions` counts the whole store; the other fields describe this run."""

    sessions: int = 0
    added: int = 0
    updated: int = 0
    skipped_lines: int = 0
    errors: list[str] = []


class Forgotten(Record):
    """`notes` say what else of a folder's project is stored, and how to erase it."""

    sessions: list[Session]
    memories: list[Memory]
    dry_run: bool
    notes: list[str] = []
