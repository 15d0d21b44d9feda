"""Reading stored events. An event's row id is its session's number times 2**32, plus its position."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from holdover.model import Command, Event
from holdover.store.database import Database

Row = tuple[int, int, int, int, str, float, str, str | None]  # with its position for an id

SPAN = 2**32
LISTED_COMMANDS = 50
COLUMNS = "at, kind, time, text, data"
OF_SESSION = "id BETWEEN ? AND ?"


def bounds(session: int) -> tuple[int, int]:
    return session * SPAN, (session + 1) * SPAN - 1


def from_row(row: Any) -> Event:
    at, kind, time, text, data = row
    return Event(kind, "", time, text, json.loads(data) if data else {}, at=at)


def insert(db: Database, session: int, rows: list[Row]) -> None:
    first = (session * SPAN,)
    db.run_many("INSERT INTO events VALUES (? + ?, ?, ?, ?, ?, ?, ?, ?)", [first + row for row in rows])


def every(db: Database, session: int) -> Iterator[Event]:
    return map(
        from_row, db.run(f"SELECT {COLUMNS} FROM events WHERE {OF_SESSION} ORDER BY id", *bounds(session))
    )


def between(db: Database, session: int, after: int, last: int) -> Iterator[Event]:
    sql = f"SELECT {COLUMNS} FROM events WHERE {OF_SESSION} AND at > ? AND at <= ? ORDER BY id"
    yield from map(from_row, db.run(sql, *bounds(session), after, last))


def prompts(db: Database, session: int, after: int = 0) -> list[Event]:
    sql = f"SELECT {COLUMNS} FROM events WHERE {OF_SESSION} AND at > ? AND kind = 'prompt' ORDER BY id"
    return [from_row(row) for row in db.rows(sql, *bounds(session), after)]


def spoken_and_edited(db: Database, session: int, *, skipping: int) -> Iterator[Event]:
    """Without the first so many, and without commands and tool calls, which are most of a session."""
    first, last = bounds(session)
    sql = f"""SELECT {COLUMNS} FROM events WHERE {OF_SESSION}
        AND kind NOT IN ('command', 'summary', 'failure') AND (kind != 'tool' OR data LIKE '%"request":%')
        ORDER BY id"""
    return map(from_row, db.run(sql, first + skipping + 1, last))


def at_position(db: Database, session: int, position: int) -> Event | None:
    row = db.row(f"SELECT {COLUMNS} FROM events WHERE id = ?", session * SPAN + position)
    return from_row(row) if row else None


def row_id(db: Database, session: int, at: int) -> int | None:
    """Where event `at` is: at that position, unless the session has been read again with another result."""
    if not 0 < at < SPAN:
        return None
    found: int | None = db.value("SELECT id FROM events WHERE id = ? AND at = ?", session * SPAN + at, at)
    return found or db.value(f"SELECT id FROM events WHERE {OF_SESSION} AND at = ?", *bounds(session), at)


def around(db: Database, session: int, at: int, reach: int = 0) -> list[Event]:
    """Event `at` with `reach` neighbours on each side; empty if there is no such event."""
    if not reach and 0 < at < SPAN:  # a digest asks for dozens, and nearly all are at their own position
        sql = f"SELECT {COLUMNS} FROM events WHERE id = ? AND at = ?"
        if row := db.row(sql, session * SPAN + at, at):
            return [from_row(row)]
    middle = row_id(db, session, at)
    if middle is None:
        return []
    first, last = bounds(session)
    sql = f"SELECT {COLUMNS} FROM events WHERE {OF_SESSION} ORDER BY id"
    return [from_row(row) for row in db.rows(sql, max(first, middle - reach), min(last, middle + reach))]


def last_time(db: Database, session: int, *, before: float) -> float | None:
    sql = f"SELECT max(time) FROM events WHERE {OF_SESSION} AND time <= ?"
    found: float | None = db.value(sql, *bounds(session), before)
    return found


def last_number(db: Database, session: int, *, before: float) -> int:
    sql = f"SELECT max(at) FROM events WHERE {OF_SESSION} AND time <= ?"
    return int(db.value(sql, *bounds(session), before) or 0)


def latest(db: Database, session: int, limit: int) -> list[Event]:
    """The latest first."""
    sql = f"SELECT {COLUMNS} FROM events WHERE {OF_SESSION} ORDER BY id DESC LIMIT ?"
    return [from_row(row) for row in db.rows(sql, *bounds(session), limit)]


def page(db: Database, session: int, start: int | None, limit: int) -> list[Event]:
    """From event `start`, or from the first; empty if there is no such event."""
    first, last = bounds(session)
    begin = first if start is None else row_id(db, session, start)
    if begin is None:
        return []
    sql = f"SELECT {COLUMNS} FROM events WHERE {OF_SESSION} ORDER BY id LIMIT ?"
    return [from_row(row) for row in db.rows(sql, begin, last, limit)]


def first_prompt(db: Database, session: int, characters: int) -> str | None:
    sql = f"SELECT substr(text, 1, ?) FROM events WHERE {OF_SESSION} AND kind = 'prompt' LIMIT 1"
    text: str | None = db.value(sql, characters, *bounds(session))
    return text


def undone(db: Database, session: int) -> set[int]:
    """The numbers of the events that were stored before the user rewound their turns."""
    sql = "SELECT value FROM digests, json_each(facts, '$.undone') WHERE session = ?"
    return {at for (at,) in db.rows(sql, session)}


def last_commands(db: Database, session: int) -> list[Command]:
    """The agent's own last commands, in order: not a subagent's, nor those that the user ran by hand."""
    sql = f"""SELECT text, json_extract(data, '$.exit'), at FROM events
        WHERE {OF_SESSION} AND kind = 'command'
        AND json_extract(data, '$.sub') IS NULL AND json_extract(data, '$.user') IS NULL
        AND json_extract(data, '$.undone') IS NULL
        ORDER BY id DESC LIMIT ?"""
    return [Command(*row) for row in reversed(db.rows(sql, *bounds(session), LISTED_COMMANDS))]
