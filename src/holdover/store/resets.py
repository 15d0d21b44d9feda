"""Queries for the reset policy. The table `resets` holds what it has done to each session."""

from __future__ import annotations

from dataclasses import dataclass

from holdover.store import events
from holdover.store.database import Database
from holdover.store.sessions import LISTED, Stored


@dataclass
class Row:
    """The warning that stands, if any: why and for when it was given, and when. `done` is the last reset."""

    reason: str = ""
    due: float = 0
    warned: float | None = None
    done: float = 0


def get(db: Database, stored: Stored) -> Row:
    row = db.row("SELECT reason, due, warned, done FROM resets WHERE session = ?", stored.number)
    return Row(*row) if row else Row()


def note_warning(db: Database, stored: Stored, reason: str, due: float, now: float) -> None:
    sql = """INSERT INTO resets (session, reason, due, warned) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT (session) DO UPDATE SET reason = ?2, due = ?3, warned = ?4"""
    with db.writing():
        db.run(sql, stored.number, reason, due, now)


def note_reset(db: Database, stored: Stored, now: float) -> None:
    with db.writing():
        db.run("INSERT OR REPLACE INTO resets (session, done) VALUES (?, ?)", stored.number, now)


def first_prompt(db: Database, stored: Stored, after: float) -> float | None:
    """When the user first spoke after that moment."""
    sql = f"SELECT min(time) FROM events WHERE {events.OF_SESSION} AND kind = 'prompt' AND time > ?"
    first: float | None = db.value(sql, *events.bounds(stored.number), after)
    return first


def is_replaced(db: Database, stored: Stored) -> bool:
    """Whether its chat, or its agent in that folder, has gone on in a new session."""
    sql = f"""SELECT 1 FROM sessions WHERE ended >= ?1 AND started >= ?1 AND number != ?2 AND agent = ?3
        AND chat IS ?4 AND (chat NOT NULL OR cwd IS ?5) AND prompts AND headless <= ?6 AND {LISTED}"""
    values = (stored.ended, stored.number, stored.agent, stored.chat, stored.cwd, stored.headless)
    return bool(db.value(sql, *values))
