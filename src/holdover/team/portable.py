"""The records that travel, in a file or through PostgreSQL. docs/export.md describes them.

They come from outside, so every field has a type and a bound. Fields that are not known are ignored.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from holdover.agents.values import LAST_TIME
from holdover.errors import HoldoverError
from holdover.keep.records import KINDS, MAX_TEXT
from holdover.keep.skills import document
from holdover.redact import redact
from holdover.store.memories import ERASED
from holdover.store.notes import LONGEST as LONGEST_NOTE
from holdover.store.validation import LONGEST_NAME, LONGEST_PATH
from holdover.system.text import printable

VERSION = 1
LONGEST_RECORD = 64 * 2**20


class BadRecord(HoldoverError):
    pass


def _plain(text: str) -> str:
    if printable(text) != text:
        raise ValueError("it must have no control characters")
    return text


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"it must be one of {', '.join(KINDS)}")
    return kind


Name = Annotated[
    str, Field(min_length=1, max_length=LONGEST_NAME, pattern=r"^[^\n]*$"), AfterValidator(_plain)
]
Long = Annotated[str, Field(min_length=1, max_length=LONGEST_PATH), AfterValidator(_plain)]
SessionKey = Annotated[str, Field(max_length=LONGEST_NAME + 1 + LONGEST_PATH), AfterValidator(_plain)]
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Key = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
Time = Annotated[float, Field(ge=0, le=LAST_TIME)]
Number = Annotated[int, Field(ge=0, lt=2**31)]
Scalar = bool | Annotated[int, Field(ge=-(2**63), lt=2**63)] | float | str | None
# Redaction can make a text longer than it was allowed to be when it was given.
MemoryText = Annotated[str, Field(max_length=2 * MAX_TEXT)]


class Model(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    def line(self) -> str:
        return self.model_dump_json(exclude_none=True)


class Place(Model):
    """A folder, with the root of its checkout and what identifies the repository."""

    path: Annotated[str, Field(min_length=1, max_length=LONGEST_PATH)]
    root: Annotated[str, Field(min_length=1, max_length=LONGEST_PATH)] | None = None
    remote: Long | None = None
    root_commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")] | None = None


class Todo(Model):
    id: str
    text: str
    status: str


class Data(Model):
    """The keys whose type the digest relies on. Any other holds a plain value, or a list of them."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[Name, Scalar | list[Scalar]]

    answer: str | None = None
    artifact: str | None = None
    cause: Literal["limit", "error", "cancelled"] | None = None
    command: str | None = None
    cwd: str | None = None
    delegates: str | None = None
    exit: Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = None
    items: list[Todo] | None = None
    options: list[str] | None = None
    output: str | None = None
    pasted: str | None = None
    read: str | None = None
    status: str | None = None
    sums: list[int] | None = None
    task: str | None = None


class Event(Model):
    type: Literal["event"] = "event"
    at: Annotated[Number, Field(gt=0)]
    key: Key
    kind: Literal["prompt", "reply", "question", "command", "edit", "plan", "summary", "tool", "failure"]
    time: Time
    text: str
    data: Data | None = None


class ThreadMarks(Model):
    """A row of `thread_marks`. Sessions are named as `agent:id`, and an empty `follows` begins a thread."""

    changed: Time
    title: Annotated[str, Field(max_length=LONGEST_PATH)] | None = None
    follows: SessionKey | None = None
    briefed_on: SessionKey | None = None
    reopened: Time | None = None


class Note(Model):
    """One that was forgotten is empty."""

    id: Annotated[str, Field(pattern=r"^n-[0-9a-f]{12}$")]
    author: Literal["user", "agent", "model"]
    written: Time
    text: str = ""
    decided: list[str] = []
    dead_ends: list[str] = []
    open: list[str] = []
    next: str | None = None

    @model_validator(mode="after")
    def _is_within_the_limit(self) -> Self:
        parts = (self.text, *self.decided, *self.dead_ends, *self.open, self.next or "")
        if sum(map(len, parts)) > 4 * LONGEST_NOTE:  # redaction may have lengthened it
            raise ValueError(f"a note has at most {LONGEST_NOTE:,} characters")
        return self


class Session(Model):
    """Its events follow it. `title` is the agent's, and `named` the one that a person gave it."""

    type: Literal["session"] = "session"
    agent: Annotated[Long, Field(max_length=LONGEST_NAME, pattern=r"^[^:\n]+$")]
    id: Long
    owner: Name | None = None
    machine: Name | None = None
    place: Place | None = None
    chat: Long | None = None
    title: str | None = None
    named: str | None = None
    branch: Annotated[str, Field(max_length=LONGEST_PATH)] | None = None
    started: Time
    ended: Time
    last_at: Number
    headless: bool = False
    subagent: bool = False
    dismissed: bool = False
    continues: Long | None = None
    inherited: Number = 0
    forked: Time | None = None
    erased: list[Key] = []
    thread_marks: ThreadMarks | None = None
    notes: list[Note] | None = None

    @property
    def marked(self) -> float:
        return self.thread_marks.changed if self.thread_marks else 0.0


class Source(Model):
    agent: Name
    session: Long
    at: Number | None = None


class Change(Model):
    id: Id
    time: Time
    action: Annotated[str, Field(pattern=r"^[a-z_]{1,32}$")]
    text: MemoryText
    fingerprint: Annotated[str, Field(pattern=r"^[0-9a-f]{0,128}$")] = ""
    other: Id | None = None


class Memory(Model):
    type: Literal["memory"] = "memory"
    id: Id
    owner: Name | None = None
    text: MemoryText
    kind: Annotated[str, AfterValidator(_known_kind)]
    state: Literal["active", "proposed", "superseded", "forgotten", "rejected"]
    place: Place | None = None
    chat: Long | None = None
    stated: Time
    source: Source | None = None
    replaces: Id | None = None
    history: Annotated[list[Change], Field(min_length=1)]

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if self.state not in ERASED and not printable(self.text).strip():
            raise ValueError("a memory cannot be empty")
        return self


class Version(Model):
    change: Literal["drafted", "added", "edited"]
    time: Time
    description: Annotated[str, Field(max_length=document.MAX_TEXT)]
    text: Annotated[str, Field(max_length=document.MAX_TEXT)]
    source: Source | None = None
    approved: bool = False


class Skill(Model):
    """One that was forgotten has no name and no versions."""

    type: Literal["skill"] = "skill"
    id: Id
    owner: Name | None = None
    name: Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")] | None = None
    place: Place | None = None
    chat: Long | None = None
    marks: Annotated[str, Field(max_length=document.MAX_TEXT)] = ""
    versions: list[Version] = []

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.name) != bool(self.versions):
            raise ValueError("a skill needs both a name and a version")
        try:
            document.checked_name(self.name or "forgotten")
        except HoldoverError as error:
            raise ValueError(str(error)) from None
        return self


class Forgotten(Model):
    """A session that must not be read again."""

    type: Literal["forgotten"] = "forgotten"
    agent: Name
    id: Long


Item = Session | Memory | Skill | Forgotten
Bundle = tuple[Item, Iterable[Event]]  # only a session has events
_ANY: TypeAdapter[Item | Event] = TypeAdapter(Annotated[Item | Event, Field(discriminator="type")])


def is_laxly_redacted(item: Item | Event) -> bool:
    """Whether it is a skill in which today's rules find a secret. Its stamp does not tell."""
    return isinstance(item, Skill) and any(redact(each.text) != each.text for each in item.versions)


def counted_as(item: Item) -> str:
    """Its type, but `forgotten` for what is left of an erased memory or skill."""
    erased = item.state in ERASED if isinstance(item, Memory) else isinstance(item, Skill) and not item.name
    return "forgotten" if erased else item.type


def parse(line: str | bytes) -> Item | Event:
    try:
        return _ANY.validate_json(line)
    except ValidationError as error:
        raise BadRecord(cause(error)) from None


def cause(error: ValidationError, *where: object) -> str:
    """The first fault, in the record at `where`. The value is left out, since it may be a secret."""
    first: Any = error.errors(include_input=False)[0]
    words = "its type is not known" if first["type"] == "union_tag_invalid" else first["msg"]
    path = ".".join(map(str, (*where, *first["loc"])))[:150]
    return printable(f"{path}: {words}" if path else words)


def numbered(session: Session, found: Iterable[Item | Event]) -> Iterator[Event]:
    """`found`, if they can be the events of this session."""
    seen: set[int] = set()
    for event in found:
        if not isinstance(event, Event):
            raise BadRecord(f"a {event.type} stands among the events")
        if event.at in seen or event.at > session.last_at:
            raise BadRecord(f"the event number {event.at} is used twice, or is above the session's last_at")
        seen.add(event.at)
        yield event


def key_text(key: int) -> str:
    return key.to_bytes(8, signed=True).hex()


def key_number(key: str) -> int:
    return int.from_bytes(bytes.fromhex(key), signed=True)
