"""The outbox: one row for each thing that a flag does, so that each is done once and retried alone."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Literal

from holdover.store.database import Database

State = Literal["pending", "done", "failed", "held", "dropped"]

COMMAND = ""  # in place of a contact: the flag's own command
KEPT_SECONDS = 7 * 86400


@dataclass
class Row:
    id: int
    flag: str
    flag_id: str  # tells one setting of a flag from the next
    phase: str
    contact: str
    message: str
    state: State
    tries: int
    error: str | None
    queued: float
    due: float
    expires: float | None
    finished: float | None
    receipts: str  # with spaces between: the recipients that have it already, of a contact with several


def _select(db: Database, condition: str, *values: object) -> list[Row]:
    sql = f"SELECT {', '.join(each.name for each in fields(Row))} FROM outbox WHERE {condition} ORDER BY id"
    return [Row(*row) for row in db.rows(sql, *values)]


def every(db: Database) -> list[Row]:
    return _select(db, "1")


def latest(db: Database, limit: int, offset: int) -> list[Row]:
    """Newest first."""
    page = "id IN (SELECT id FROM outbox ORDER BY id DESC LIMIT ? OFFSET ?)"
    return _select(db, page, limit, offset)[::-1]


def is_dropped(db: Database, row: Row) -> bool:
    """Whether it has been dropped since it was read."""
    return bool(_select(db, "id = ? AND state = 'dropped'", row.id))


def pending(db: Database) -> list[Row]:
    return _select(db, "state = 'pending'")


def of(db: Database, flag: str, flag_id: str, phase: str) -> list[Row]:
    return _select(db, "flag_id = ? AND flag = ? AND phase = ?", flag_id, flag, phase)


def add(
    db: Database, step: tuple[str, str, str, str], message: str, now: float, expires: float | None
) -> None:
    """Queue a step: (flag, flag_id, phase, contact). One that is known is queued again only if it failed."""
    sql = """INSERT INTO outbox (flag, flag_id, phase, contact, message, queued, due, expires)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7) ON CONFLICT (flag_id, flag, phase, contact)
        DO UPDATE SET state = 'pending', tries = 0, due = ?6, finished = NULL WHERE state = 'failed'"""
    db.run(sql, *step, message, now, expires)


def save(db: Database, row: Row) -> None:
    with db.writing():
        sql = """UPDATE outbox SET state = ?, tries = ?, error = ?, due = ?, finished = ?, receipts = ?
            WHERE id = ?"""
        db.run(sql, row.state, row.tries, row.error, row.due, row.finished, row.receipts, row.id)


def sent_since(db: Database, contact: str, since: float) -> int:
    """A message that only some of the contact's recipients took counts too."""
    sql = """SELECT count(*) FROM outbox
        WHERE contact = ? AND (state = 'done' OR receipts != '') AND coalesce(finished, queued) > ?"""
    return int(db.value(sql, contact, since))


def prune(db: Database, now: float, still_set: Collection[str]) -> None:
    sql = "DELETE FROM outbox WHERE finished < ? AND flag_id NOT IN (SELECT value FROM json_each(?))"
    db.run(sql, now - KEPT_SECONDS, json.dumps(list(still_set)))
