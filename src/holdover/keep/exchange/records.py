"""What an export or an import did."""

from __future__ import annotations

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.keep.records import Memory


class Skipped(Record):
    text: str
    reason: str


class Exchanged(Record):
    """`memories` were written or added, and `known` counts those that were there already.

    `paths` are the files written or read. `text` is the Markdown of an export to no file.
    """

    memories: list[Memory] = []
    known: int = 0
    skipped: list[Skipped] = []
    paths: list[str] = []
    text: str | None = None
