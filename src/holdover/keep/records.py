"""Memories in their public form."""

from __future__ import annotations

from holdover.light import light_dataclass

KINDS = ("preference", "correction", "environment", "fact", "lesson")
MAX_TEXT = 2000
MOST_BYTES = 5000  # of all the memories that are told at once, as escaped JSON


@light_dataclass
class Finding:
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
