"""What a repair reports."""

from __future__ import annotations

from holdover.record import Record


class Repair(Record):
    """`copy` is where the damaged file is kept, or None if the store was whole and is untouched.

    The counts are of what the store holds now.
    """

    copy: str | None = None
    sessions: int = 0
    memories: int = 0
    skills: int = 0
    lost: list[str] = []
    notes: list[str] = []
