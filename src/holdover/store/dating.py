"""Sessions from a clock that was ahead, which would outrank all work until then."""

from __future__ import annotations

import os
import time
from typing import Any

from holdover.digest.claims import Claims

SLACK = 120.0  # seconds by which two clocks may differ
AHEAD = "ahead"  # among a session's facts: its last event's number, and the time that it was given


def is_ahead(moment: float) -> bool:
    return moment > time.time() + SLACK


def last_activity(path: str, claimed: float, now: float) -> float:
    """A source's own word, unless that is ahead: then when it was written, or else when it was seen."""
    if not is_ahead(claimed):
        return claimed
    try:
        if (written := os.stat(path).st_mtime) <= now:
            return written
    except OSError:
        pass  # reading it will report that
    return now - 1 + min((claimed - now) / 1e6, 1)  # those that are seen together keep their order


def bring_back(claims: Claims, facts: dict[str, Any], last_at: int, seen: float) -> None:
    """End a session that is ahead when it was `seen`. Only a new event moves it from there."""
    if AHEAD not in facts and not is_ahead(claims.ended):
        return
    known_at, end = facts.get(AHEAD, (None, 0.0))
    if known_at != last_at:
        end = min(claims.ended, seen, time.time())
    facts[AHEAD] = [last_at, end]
    if claims.started > end:
        claims.started -= claims.ended - end
    claims.ended = end
    for done in (claims.edits, claims.commits, claims.runs, claims.services):
        for each in done:
            each.time = min(each.time, end)
