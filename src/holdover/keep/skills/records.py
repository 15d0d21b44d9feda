"""What the library says of a skill."""

from __future__ import annotations

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.keep.records import MemorySource
    from holdover.store.skills import Change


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
    missing: list[str] = []


class SkillVersion(Record):
    """`change` says how it came about: `drafted` from a session, `added`, or `edited` by a person."""

    number: int
    change: Change
    time: str | None
    source: MemorySource | None
    text: str
