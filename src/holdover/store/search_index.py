"""The full-text index: which passages hold a word.

A passage's row id says all that ranking needs. From the top: its session's number, its event's position
(0 for the session's label), its place in the event, and its voice.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from holdover.model import Event
from holdover.store import events
from holdover.store.database import Database
from holdover.store.search_text import DONE, SAID, TITLE, passages, spelled_out

Row = tuple[int, str]

SESSION_SHIFT, EVENT_SHIFT, PART_SHIFT = 39, 13, 3
VOICE_MASK = 2**PART_SHIFT - 1
_ADD = "INSERT INTO search (rowid, text) VALUES (?, ?)"
_REMOVE = "INSERT INTO search (search, rowid, text) VALUES ('delete', ?, ?)"


def first_row(session: int, position: int = 0) -> int:
    return session << SESSION_SHIFT | position << EVENT_SHIFT


def position_of(row: int) -> int:
    return row % (1 << SESSION_SHIFT) >> EVENT_SHIFT


def part_of(row: int) -> int:
    return row % (1 << EVENT_SHIFT) >> PART_SHIFT


def holding(db: Database, word: str, *, prefix: bool = False, limit: int = -1) -> list[int]:
    """The passages that hold a word, in order. `word` is letters, marks and digits only."""
    sql = "SELECT group_concat(rowid) FROM (SELECT rowid FROM search(?) ORDER BY rowid LIMIT ?)"
    listed = db.value(sql, f'"{word}"*' if prefix else f'"{word}"', limit)
    rows: list[int] = json.loads(f"[{listed or ''}]")  # quicker than fetching them one by one
    return rows


def holding_all(db: Database, words: list[str], most: int = 5000) -> list[int]:
    """The last passages that hold each of these words, which are as for `holding`."""
    sql = "SELECT rowid FROM search(?) ORDER BY rowid DESC LIMIT ?"
    return [row for (row,) in db.rows(sql, " ".join(f'"{word}"' for word in words), most)] if words else []


def open_stems(db: Database) -> None:
    """Make the index's stems readable on this connection. Nothing is stored."""
    sql = "CREATE VIRTUAL TABLE temp.search_stems USING fts5vocab (main, search, instance)"
    if db.value("SELECT 1 FROM temp.sqlite_master WHERE name = 'search_stems'"):
        return
    is_read_only = db.value("PRAGMA query_only")  # which forbids temporary tables too
    db.run("PRAGMA query_only = 0")
    try:
        db.run(sql)
    finally:
        db.run(f"PRAGMA query_only = {is_read_only}")


def next_stem(db: Database, start: str) -> str | None:
    """The first stem from `start` on, in the order of the alphabet. It may be any session's."""
    stem: str | None = db.value("SELECT term FROM search_stems WHERE term >= ? LIMIT 1", start)
    return stem


def with_stem(db: Database, stem: str, limit: int = -1) -> list[int]:
    """Like `holding`, which would shorten a stem again."""
    return [row for (row,) in db.run("SELECT doc FROM search_stems WHERE term = ? LIMIT ?", stem, limit)]


def passage_count(db: Database) -> int:
    return int(db.value("SELECT sum(passages) FROM search_labels") or 0)


def read(db: Database, row: int) -> tuple[int | None, list[tuple[int, str]]]:
    """The number of a passage's event, and all of that event's passages."""
    session, position = row >> SESSION_SHIFT, position_of(row)
    if not position:
        return None, _label(db, session)
    event = events.at_position(db, session, position)
    return (event.at, passages(event)) if event else (None, [])


def add(db: Database, session: int, found: Iterable[tuple[int, Event]]) -> None:
    """Index events, each given with its position in the session, in the order of those."""
    rows = [row for position, event in found for row in _rows(first_row(session, position), passages(event))]
    db.run_many(_ADD, rows)
    sql = "INSERT INTO search_labels (session, passages) VALUES (?1, ?2) ON CONFLICT (session) DO UPDATE"
    db.run(f"{sql} SET passages = passages + ?2", session, len(rows))


def replace(db: Database, row_id: int, old: Event, new: Event) -> None:
    grown = _swap(db, _event_rows(row_id, old), _event_rows(row_id, new))
    db.run("UPDATE search_labels SET passages = passages + ? WHERE session = ?", grown, row_id // events.SPAN)


def label(db: Database, session: int, title: str, places: str) -> None:
    """Index what is known of a session beside its events."""
    old = _label(db, session)
    new = [(TITLE, title), (DONE, places), *old[2:]]
    if old != new:
        _swap(db, _rows(first_row(session), old), _rows(first_row(session), new))
        db.run("UPDATE search_labels SET title = ?, places = ? WHERE session = ?", title, places, session)


def label_notes(db: Database, session: int, notes: str) -> None:
    old = _label(db, session)
    if old and old[2] != (SAID, notes):
        _swap(db, _rows(first_row(session), old), _rows(first_row(session), [*old[:2], (SAID, notes)]))
        db.run("UPDATE search_labels SET notes = ? WHERE session = ?", notes, session)


def remove(db: Database, session: int) -> None:
    """Take a session out. Its events must still be there."""
    db.run_many(_REMOVE, _rows(first_row(session), _label(db, session)))
    sql = f"SELECT id, {events.COLUMNS} FROM events WHERE {events.OF_SESSION} ORDER BY id"
    stored = db.run(sql, *events.bounds(session))
    db.run_many(
        _REMOVE, (row for found in stored for row in _event_rows(found[0], events.from_row(found[1:])))
    )
    db.run("DELETE FROM search_labels WHERE session = ?", session)


def purge(db: Database) -> None:
    """Removing a passage only adds markers, which hold its words too. Merging the index drops both."""
    db.run("INSERT INTO search (search) VALUES ('optimize')")


def _label(db: Database, session: int) -> list[tuple[int, str]]:
    row = db.row("SELECT title, places, notes FROM search_labels WHERE session = ?", session)
    return [(TITLE, row[0]), (DONE, row[1]), (SAID, row[2])] if row else []


def _event_rows(row_id: int, event: Event) -> Iterator[Row]:
    return _rows(first_row(*divmod(row_id, events.SPAN)), passages(event))


def _rows(first: int, pieces: list[tuple[int, str]]) -> Iterator[Row]:
    for part, (voice, text) in enumerate(pieces):
        if text:
            yield first | part << PART_SHIFT | voice, spelled_out(text)


def _swap(db: Database, old: Iterable[Row], new: Iterable[Row]) -> int:
    before, after = set(old), set(new)
    db.run_many(_REMOVE, sorted(before - after))
    db.run_many(_ADD, sorted(after - before))
    return len(after) - len(before)
