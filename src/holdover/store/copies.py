"""Recognising a session that begins as a copy of another, so that the shared part counts once."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass

from holdover.store import events
from holdover.store.database import Database


@dataclass
class _Side:
    number: int
    id: str
    started: float
    written: int
    events: list[tuple[int, float]]  # key, time

    def own(self, other: _Side) -> int:
        """The index of the first event after the last one that `other` has too."""
        shared = {key for key, _ in other.events}
        return max((index + 1 for index, event in enumerate(self.events) if event[0] in shared), default=0)

    def seniority(self, other: _Side) -> tuple[float, float, int, str]:
        """The original started first; else it stopped at the fork or went on first; else it is older."""
        own = self.events[self.own(other) :]
        return self.started, own[0][1] if own else 0.0, self.written, self.id


def link(db: Database, number: int, anchors: list[int]) -> None:
    """Compare a session that was just written with those that share one of the keys `anchors` with it."""
    if db.value("SELECT inherited AND forked IS NULL FROM sessions WHERE number = ?", number):
        sql = f"SELECT key FROM events WHERE {events.OF_SESSION} ORDER BY id LIMIT 1"
        anchors = [
            *anchors,
            db.value(sql, *events.bounds(number)),
        ]  # a bare copy so far, which may have grown
    if not anchors:
        return
    sql = """SELECT DISTINCT number FROM events CROSS JOIN sessions ON number = events.id >> 32
        WHERE key IN (SELECT value FROM json_each(?1)) AND NOT subagent
        AND agent = (SELECT agent FROM sessions WHERE number = ?2)"""
    numbers = [n for (n,) in db.rows(sql, json.dumps(anchors), number)]
    if len(numbers) < 2:
        return
    sides = [_side(db, n) for n in numbers]
    for side in sides:
        elders = [o for o in sides if o is not side and o.seniority(side) < side.seniority(o)]
        origin = max(elders, key=lambda elder: (side.own(elder), -elder.written), default=None)
        if origin is None:
            sql = """UPDATE sessions SET continues = NULL, inherited = 0, forked = NULL
                WHERE number = ? AND inherited AND continues IN (SELECT value FROM json_each(?))"""
            db.run(sql, side.number, json.dumps([other.id for other in sides]))
            continue
        count = side.own(origin)
        db.run(
            "UPDATE sessions SET continues = ?, inherited = ?, forked = ? WHERE number = ?",
            origin.id,
            count,
            side.events[count][1] if count < len(side.events) else None,
            side.number,
        )


def _side(db: Database, number: int) -> _Side:
    agent, session, started = db.row("SELECT agent, id, started FROM sessions WHERE number = ?", number)
    try:
        written = os.stat(
            db.value("SELECT path FROM sources WHERE session = ? AND agent = ?", session, agent) or ""
        ).st_mtime_ns
    except OSError:
        written = 0
    rows = db.rows(
        f"SELECT key, time FROM events WHERE {events.OF_SESSION} ORDER BY id", *events.bounds(number)
    )
    return _Side(number, session, started, written, rows)
