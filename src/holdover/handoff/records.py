"""What the library returns about flags and resets."""

from __future__ import annotations

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.model import Session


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


class Reset(Record):
    """What the policy has in store for a session: a `warning` that its reset is near, or the `reset`."""

    session: Session
    step: Literal["warning", "reset"]
    reason: str
    due_at: str | None
    error: str | None = None
