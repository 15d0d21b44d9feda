"""The one vocabulary: events, sessions, and every type that the library returns. No I/O."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal

Kind = Literal["prompt", "reply", "question", "command", "edit", "plan", "summary", "tool", "failure"]
Status = Literal["active", "completed", "interrupted", "abandoned"]
Ending = Literal["question", "done", "cut_off", "limit", "error", "empty"]
Outcome = Literal["found", "elsewhere", "empty", "none", "ambiguous", "needs_source"]
Need = Literal["question", "cut_off", "failing", "uncommitted"]
Verdict = Literal["holds", "changed", "unknown"]
FileState = Literal["unchanged", "changed", "deleted", "unknown"]
CheckKind = Literal["cwd", "git", "tests", "build", "deploy", "port", "process", "url", "artifact"]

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
    at: int = field(default=0, kw_only=True)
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

    @property
    def origin(self) -> str:
        """`owner` and `machine` in words; empty for a session of this machine."""
        return ", ".join(
            filter(None, (self.owner and f"{self.owner}'s", self.machine and f"on {self.machine}"))
        )


@dataclass
class Line(Record):
    """A line of a brief, and the event that it comes from."""

    text: str
    at: int | None


@dataclass
class Question(Record):
    text: str
    options: list[str]
    at: int


@dataclass(kw_only=True)
class Loop(Session):
    """A session that left something open. `need` says what."""

    need: Need
    next_step: Line
    question: Question | None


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
class Hit(Record):
    session: Session
    score: float
    snippet: str
    at: int | None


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


@dataclass
class Entry(Record):
    """An event, as shown."""

    at: int
    kind: Kind
    time: str | None
    text: str


@dataclass
class Transcript(Record):
    session: Session
    events: list[Entry]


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
class Forgotten(Record):
    """`notes` say what else of a folder's project is stored, and how to erase it."""

    sessions: list[Session]
    memories: list[Memory]
    dry_run: bool
    notes: list[str] = field(default_factory=list)


SkillChange = Literal["drafted", "added", "edited"]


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
class MemoryChange(Record):
    """An entry of a memory's history. `by` is the id of the memory that superseded it."""

    id: str
    time: str | None
    action: str
    text: str
    by: str | None


@dataclass
class Skill(Record):
    """`path` is Holdover's own SKILL.md, which may be edited, and `text` is what it holds.

    An `amended` skill is published, and has a newer version that waits for approval. `published` lists the
    copies that the agents read, and `edited` those of them that a person has changed. `missing` lists the
    places where an agent would look for a published skill, and not find it.
    """

    id: str
    name: str
    path: str
    state: Literal["draft", "published", "amended"]
    description: str
    project: str | None
    source: MemorySource | None
    updated_at: str | None
    published: list[str]
    edited: list[str]
    text: str
    missing: list[str] = field(default_factory=list)


@dataclass
class SkillVersion(Record):
    """`change` says how it came about: `drafted` from a session, `added`, or `edited` by a person."""

    number: int
    change: SkillChange
    time: str | None
    source: MemorySource | None
    text: str


@dataclass
class Kept(Record):
    saved: list[Memory] = field(default_factory=list)
    proposed: list[Memory] = field(default_factory=list)
    superseded: list[Memory] = field(default_factory=list)
    skills: list[Skill] = field(default_factory=list)


@dataclass
class Skipped(Record):
    text: str
    reason: str


@dataclass
class Exchanged(Record):
    """`memories` were written or added, and `known` counts those that were there already.

    `paths` are the files written or read. `text` is the Markdown of an export to no file.
    """

    memories: list[Memory] = field(default_factory=list)
    known: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    text: str | None = None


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


@dataclass
class Delivery(Record):
    """One thing that a flag does: a message to `contact` or, if that is null, its command."""

    flag: str
    phase: str
    contact: str | None
    message: str
    state: Literal["pending", "done", "failed", "held", "dropped"]
    tries: int
    error: str | None
    queued_at: str | None
    finished_at: str | None


@dataclass
class Reset(Record):
    """What the policy has in store for a session: a `warning` that its reset is near, or the `reset`."""

    session: Session
    step: Literal["warning", "reset"]
    reason: str
    due_at: str | None
    error: str | None = None


@dataclass
class Launch(Record):
    """How to start an agent. `env` holds the variables to add to its environment, if any."""

    argv: list[str]
    cwd: str
    env: dict[str, str] = field(default_factory=dict)


@dataclass
class Transfer(Record):
    """How many things were written, or changed. `errors` names what was left out, and why."""

    sessions: int = 0
    memories: int = 0
    skills: int = 0
    forgotten: int = 0
    errors: list[str] = field(default_factory=list)

    def count(self, kind: str) -> None:
        name = {"session": "sessions", "memory": "memories", "skill": "skills"}.get(kind, "forgotten")
        setattr(self, name, getattr(self, name) + 1)


@dataclass
class Remote(Record):
    """`projects` are those that this machine pushes. `error` is why the last push or pull failed.

    `to_forget` counts the things that were forgotten here, and that the team store still has.
    """

    url: str
    projects: list[str]
    pushed_at: str | None
    pulled_at: str | None
    error: str | None
    to_forget: int = 0


@dataclass
class Member(Record):
    """A role of the team store. The project `*` stands for all."""

    role: str
    projects: list[str]


@dataclass
class Repair(Record):
    """`copy` is where the damaged file is kept, or None if the store was whole and is untouched.

    The counts are of what the store holds now.
    """

    copy: str | None = None
    sessions: int = 0
    memories: int = 0
    skills: int = 0
    lost: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Advice(Record):
    """Something that is wrong, and what the user can do about it."""

    problem: str
    fix: str


@dataclass
class ContactHealth(Record):
    """`sent` is whether it took the test message; null if none was asked for."""

    name: str
    problem: str | None
    sent: bool | None


HookState = Literal["current", "outdated", "missing", "unknown"]


PartState = HookState | Literal["yours"]  # the user has one of that name


@dataclass
class FileChange(Record):
    """`edits` are lines that start with + or -. They never hold the user's own values."""

    path: str
    action: Literal["create", "edit", "delete"]
    edits: list[str]


@dataclass
class AgentChanges(Record):
    """With an `error`, nothing of this agent's was changed. `steps` are left to the user."""

    agent: str
    files: list[FileChange] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    error: str | None = None


@dataclass
class WiringReport(Record):
    agents: list[AgentChanges]
    dry_run: bool


@dataclass
class AgentHealth(Record):
    """`problems` need fixing and `notes` do not. The counts are null if the store cannot be read."""

    agent: str
    found: bool
    folders: list[str] = field(default_factory=list)
    sessions: int | None = None
    skipped_lines: int | None = None
    unknown_records: dict[str, int] = field(default_factory=dict)
    hook: HookState = "missing"
    trusted: bool | None = None  # null if the agent asks for no approval
    fired_at: str | None = None
    mcp: PartState = "missing"
    skills: dict[str, PartState] = field(default_factory=dict)
    problems: list[Advice] = field(default_factory=list)
    notes: list[Advice] = field(default_factory=list)


@dataclass
class Diagnosis(Record):
    """`problems` are Holdover's own. `ok` means that there are none, for any agent either."""

    ok: bool
    version: str
    config: str
    store: str
    problems: list[Advice]
    agents: list[AgentHealth]
    contacts: list[ContactHealth]
