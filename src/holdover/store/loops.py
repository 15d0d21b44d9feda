"""The table `loops`: the sessions that may have left something open, and whether that still counts."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Collection, Iterator

from holdover.digest.model import Digest
from holdover.errors import StoreError
from holdover.model import Need
from holdover.store import sessions
from holdover.store.database import Database
from holdover.store.opening import open_database
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer

Cursor = tuple[float, int]  # a session's end and its number

START = (float("inf"), 0)
BATCH = 32


def need_of(digest: Digest) -> Need | None:
    """Any edit may be uncommitted: only git can tell."""
    if digest.ending == "empty":
        return None
    if digest.question or (digest.plan and digest.plan.status == "proposed"):
        return "question"
    if digest.stop:
        return "cut_off"
    if any(failure.waits for failure in digest.failures):
        return "failing"
    if digest.left:
        return "cut_off"
    return "uncommitted" if digest.claims.edits else None


def note(db: Database, number: int, need: Need | None) -> None:
    """After a session is read. A dismissal outlasts a second reading, but not new activity."""
    sql = """INSERT INTO loops SELECT number, ?, ?, ended, NULL FROM sessions WHERE number = ?
        ON CONFLICT DO UPDATE SET need = excluded.need, ended = excluded.ended,
        state = iif(state = 'dismissed' AND excluded.ended <= ended, state, excluded.state)"""
    db.run(sql, "open" if need else "closed", need or "cut_off", number)


def look_again(db: Database, thread: str) -> None:
    """When a thread loses sessions, another may be where it stands."""
    sql = "SELECT session FROM thread_links WHERE thread = ?"
    db.run(f"UPDATE loops SET state = 'open' WHERE state = 'closed' AND session IN ({sql})", thread)


def look_again_at(db: Database, stored: Stored) -> None:
    db.run("UPDATE loops SET state = 'open' WHERE state = 'closed' AND session = ?", stored.number)


def filed(db: Database, stored: Stored) -> tuple[str, Need | None]:
    """Its state (open, dismissed or closed), and its need when it was last looked at."""
    row = db.row("SELECT state, need FROM loops WHERE session = ?", stored.number)
    return tuple(row) if row else ("closed", None)


def set_state(db: Database, stored: Stored, state: str) -> None:
    sql = "INSERT INTO loops VALUES (?2, ?1, 'cut_off', ?3, NULL) ON CONFLICT DO UPDATE SET state = ?1"
    db.run(sql, state, stored.number, stored.ended)


def hand_over(db: Database, agent: str, session: str) -> None:
    """Note that a new session is being started on this one's brief. Nothing else will link the two."""
    sql = """UPDATE loops SET handed_over = ?
        WHERE session = (SELECT number FROM sessions WHERE id = ? AND agent = ?)"""
    with db.writing():
        db.run(sql, time.time(), session, agent)


def handed_over_between(db: Database, start: float, end: float) -> list[int]:
    """The sessions that were, the latest first."""
    sql = "SELECT session FROM loops WHERE handed_over > ? AND handed_over <= ? ORDER BY handed_over DESC"
    return [number for (number,) in db.rows(sql, start, end)]


def newest(
    db: Database, viewer: Viewer, state: str, need: Need, before: Cursor, within: Collection[str] | None
) -> Iterator[Stored]:
    """Read a few at a time, so that a page costs the same in a store of any size."""
    page = """SELECT ended, session FROM loops WHERE state = ? AND need = ? AND (ended, session) < (?, ?)
        ORDER BY ended DESC, session DESC LIMIT ?"""
    while rows := db.rows(page, state, need, *before, BATCH):
        before = rows[-1]
        found = sessions.by_numbers(db, viewer, [number for _, number in rows])
        yield from (stored for stored in found if within is None or stored.cwd in within)


def revise(path: str, found: Collection[tuple[Stored, Need | None]]) -> None:
    """Record what loops need now: None if they have closed. It only saves work, so it never waits."""
    sql = """UPDATE loops SET state = iif(?1 ISNULL AND state = 'open', 'closed', state),
        need = coalesce(?1, need) WHERE session = ?2 AND ended = ?3"""
    db = None
    try:
        db = open_database(path, timeout=0)
        with db.writing():
            db.run_many(sql, [(need, stored.number, stored.ended) for stored, need in found])
    except (sqlite3.Error, StoreError):
        pass
    finally:
        if db:
            db.close()
