"""Taking back a memory whose ground has gone, and bringing back those that gave way to it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from holdover.store import events, memories, skills
from holdover.store.database import Database
from holdover.store.memories import TO_REVIEW, Row


def take_back(db: Database, row: Row, state: str) -> Row:
    """`state` is proposed or superseded."""
    for old in memories.superseded_by(db, row.id):
        bring_back(db, old)
    row = replace(row, state=state)
    memories.save(db, row, "reopened" if state == "proposed" else "withdrawn", "")
    return row


def bring_back(db: Database, row: Row) -> None:
    """Give a superseded memory the state that it had before."""
    if memories.was_active(db, row.id):
        memories.save(db, replace(row, state="active"), "restored", "")
    else:
        memories.save(db, replace(row, state="proposed"), "reopened", "")


def of_excluded_events(db: Database, session: int, numbers: Collection[int]) -> None:
    """Erase what was drawn from these events, unless the user has since made it their own."""
    if not numbers:
        return
    agent, name = db.row("SELECT agent, id FROM sessions WHERE number = ?", session)
    for row in memories.of_session(db, session):
        if row.at in numbers and memories.is_untouched(db, row.id):
            memories.erase(db, row, "forgotten")
    skills.forget_session(db, agent, name)  # a draft quotes from all over its session


def of_rewound_turns(db: Database, session: int) -> None:
    """One that an earlier version saved has been in force for long, so the user decides on it."""
    drawn = [
        row for row in memories.of_session(db, session) if row.at is not None and row.state in memories.LIVE
    ]
    undone = events.undone(db, session) if drawn else set()
    for row in drawn:
        if row.at in undone and memories.is_untouched(db, row.id):
            is_old = row.state == "active" and memories.first_saved(db, row.id) <= (db.meta(TO_REVIEW) or 0)
            take_back(db, row, "proposed" if is_old else "superseded")
