"""The sessions and events whose words can make or change a memory."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.find.choose import Scope
from holdover.find.project import BESIDE, HERE
from holdover.keep.scope import MemoryScope
from holdover.model import Event
from holdover.store import events, imported
from holdover.store.database import Database
from holdover.store.sessions import Stored

MOST_SESSIONS = 30
_KEPT = """EXISTS (SELECT 1 FROM kept JOIN digests USING (session)
    WHERE session = number AND ruled >= last_at)"""
_EVENTS = f"SELECT {events.COLUMNS} FROM events WHERE {events.OF_SESSION} AND at > ?"


def is_users(db: Database, stored: Stored) -> bool:
    """Whether the user typed its prompts, rather than a script, an agent or a colleague."""
    arrival = imported.get(db, stored.number)
    return not (stored.headless or stored.subagent or (arrival and arrival.owner))


def sessions_since(scope: MemoryScope, moment: float, *, kept: bool) -> list[Stored]:
    """The user's latest sessions in this place that ended after `moment`: those `kept`, or the others."""
    typed = f"NOT headless AND NOT subagent AND {imported.OWN}"
    condition = f"ended > ? AND {typed} AND {_KEPT} = ?"

    def latest(viewer: Scope, places: list[str] | None) -> Iterator[Stored]:
        return viewer.newest(scope.db, scope.project, places, condition, moment, kept, limit=MOST_SESSIONS)

    found = list(latest(scope.viewer, scope.project.folders(HERE, BESIDE)))
    if scope.chat:  # its own sessions count in any folder
        found += [stored for stored in latest(Scope(chat=scope.chat), None) if stored not in found]
    return sorted(found, key=lambda stored: stored.ended, reverse=True)[:MOST_SESSIONS]


def between(db: Database, session: int, after: int, last: int) -> Iterator[Event]:
    rows = db.run(f"{_EVENTS} AND at <= ? ORDER BY id", *events.bounds(session), after, last)
    yield from map(events.from_row, rows)


def prompts(db: Database, session: int, after: int) -> list[Event]:
    rows = db.rows(f"{_EVENTS} AND kind = 'prompt' ORDER BY id", *events.bounds(session), after)
    return [events.from_row(row) for row in rows]
