"""The public types that no brief holds: what `log`, `why`, keeping, sharing and `doctor` report."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from holdover.model import Entry, Line, Memory, MemorySource, Record, Session, SkillChange


@dataclass
class Transcript(Record):
    session: Session
    events: list[Entry]


@dataclass
class Committed(Record):
    """A commit. `at` and `session` are null if no session records it."""

    sha: str | None
    subject: str | None
    at: int | None
    session: str | None


@dataclass
class Exchange(Record):
    """A request, what came of it, and the files that were edited for it."""

    request: Line | None
    result: Line | None
    files: list[str]


@dataclass
class Worked(Record):
    """One thread's work on one day. `open` is what it waits for now, and is given on its last day."""

    thread: str
    title: str
    cwd: str | None
    branch: str | None
    continued: bool  # from an earlier day
    sessions: list[str] = field(default_factory=list)
    tasks: list[Exchange] = field(default_factory=list)
    commits: list[Committed] = field(default_factory=list)
    pull_requests: list[Line] = field(default_factory=list)
    open: Line | None = None


@dataclass
class Day(Record):
    """`date` is a local one, as in 2026-03-31."""

    date: str
    threads: list[Worked]


@dataclass
class Log(Record):
    """`days` are the latest first. With `more`, the period has sessions beyond the limit."""

    since: str | None
    before: str | None
    days: list[Day]
    more: bool
    text: str


@dataclass
class Step(Record):
    """A request that led to edits of a file, and what was said of why."""

    request: Line | None
    reasons: list[Line]


@dataclass
class Change(Record):
    """One thread's work on a file. `evidence` says what ties it to the line that was asked about."""

    thread: str
    title: str
    session: Session
    changed_at: str | None
    path: str
    goal: Line | None
    steps: list[Step]
    dead_ends: list[Line]
    commits: list[Committed]
    pull_requests: list[Line]
    reverted: bool
    evidence: str | None


@dataclass
class Why(Record):
    """`commit` is the one that `line` comes from. `changes` are the latest first."""

    path: str
    line: int | None
    commit: Committed | None = None
    changes: list[Change] = field(default_factory=list)
    more: bool = False
    notes: list[str] = field(default_factory=list)
    text: str = ""


@dataclass
class Forgotten(Record):
    """`notes` say what else of a folder's project is stored, and how to erase it."""

    sessions: list[Session]
    memories: list[Memory]
    dry_run: bool
    notes: list[str] = field(default_factory=list)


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


HookState = Literal["current", "plugin", "outdated", "missing", "unknown"]


PartState = HookState | Literal["yours"]  # the user has one of that name


@dataclass
class FileChange(Record):
    """`edits` are lines that start with + or -. They never hold the user's own values."""

    path: str
    action: Literal["create", "edit", "delete"]
    edits: list[str]


@dataclass
class AgentChanges(Record):
    """With an `error`, nothing of this agent's was changed. `steps` are left to the user.

    `allowed` are the MCP tools that `install` has told the agent to call without asking.
    """

    agent: str
    files: list[FileChange] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    error: str | None = None
    allowed: list[str] = field(default_factory=list)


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
class ModelUse(Record):
    """The background model: `through` an agent or an address, and its `calls` in the last 24 hours.

    `name` is null if the agent's own default model is asked.
    """

    through: str
    name: str | None
    calls: int
    daily_calls: int
    called_at: str | None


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
    model: ModelUse | None = None
