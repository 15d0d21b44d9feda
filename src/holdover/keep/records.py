"""Memories in their public form."""

from __future__ import annotations

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.keep.skills.records import Skill

KINDS = ("preference", "correction", "environment", "fact", "lesson")
MAX_TEXT = 2000
MOST_BYTES = 5000  # of all the memories that are told at once, as escaped JSON


class MemorySource(Record):
    """`at` is null if the session's agent added the memory itself."""

    session: str
    at: int | None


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
    doubts: list[str] = []


class MemoryChange(Record):
    """An entry of a memory's history. `by` is the id of the memory that superseded it."""

    id: str
    time: str | None
    action: str
    text: str
    by: str | None


class Finding(Record):
    """What may be worth keeping, from event `at`. One that is not `sure` is proposed rather than saved.

    Only the user's `own` words can put a memory in doubt. A `remark` is kept only if it does that.
    """

    text: str
    kind: str
    at: int
    supersedes: str | None = None
    sure: bool = True
    is_global: bool = False
    own: bool = True
    remark: bool = False
    taken_back: bool = False  # by the next prompt


class Kept(Record):
    saved: list[Memory] = []
    proposed: list[Memory] = []
    superseded: list[Memory] = []
    skills: list[Skill] = []
