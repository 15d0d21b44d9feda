"""The store a page at a time. Each query walks an index, so a page costs no more in a larger store."""

from __future__ import annotations

import heapq
import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice

from holdover.model import Event
from holdover.store import events, sessions
from holdover.store.database import Database
from holdover.store.loops import Cursor
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer

Filed = tuple[int, str, float]  # a loop's session, state and end

# Each is the condition of a partial index, or one of its alternatives.
MARKS = {
    "prompt": ["kind = 'prompt'"],
    "edit": ["kind = 'edit'"],
    "failure": ["kind = 'failure'", "kind = 'command' AND json_extract(data, '$.exit') != 0"],
    "summary": ["kind = 'summary'"],
}


def sessions_in(
    db: Database, viewer: Viewer, folders: Collection[str | None], before: Cursor, limit: int
) -> list[Stored]:
    """Newest first."""
    sql = f"""SELECT ended, number FROM sessions WHERE cwd IS ? AND (ended, number) < (?, ?)
        AND {sessions.LISTED} ORDER BY ended DESC, number DESC LIMIT ?"""
    each = [db.rows(sql, folder, *before, limit) for folder in folders]
    numbers = [number for _, number in islice(heapq.merge(*each, reverse=True), limit)]
    return sessions.by_numbers(db, viewer, numbers)


def goes_on_after(db: Database, thread: str, folders: Collection[str | None], place: Cursor) -> bool:
    """Whether `sessions_in` has one of this thread's sessions at `place`, or on the way there."""
    sql = f"""SELECT cwd FROM thread_links CROSS JOIN sessions ON number = session
        WHERE thread = ? AND (ended, number) >= (?, ?) AND {sessions.LISTED}"""
    return any(cwd in folders for (cwd,) in db.rows(sql, thread, *place))


def filed_loops(db: Database) -> list[Filed]:
    """All that may be open or were marked done, whoever may see them. This one reads a whole index."""
    return db.rows("SELECT session, state, ended FROM loops WHERE state IN ('open', 'dismissed')")


def last_write(db: Database) -> tuple[object, ...]:
    """It differs after any process has written to the store. Readers leave an empty write-ahead log."""
    found = []
    for path in (db.path, f"{db.path}-wal"):
        with suppress(FileNotFoundError):
            if (file := os.stat(path)).st_size:
                found.append((path, file.st_mtime_ns, file.st_size))
    return tuple(found)


def memory_counts(db: Database, viewer: Viewer) -> dict[str, int]:
    """By state."""
    seen, values = viewer.sql_sees("project")
    return dict(db.rows(f"SELECT state, count(*) FROM memories WHERE {seen} GROUP BY state", *values))


def folders_by_time(db: Database, viewer: Viewer) -> list[tuple[str, str | None, str | None, int]]:
    """Each folder's path, work tree, repository and latest session, the latest first."""
    seen, values = viewer.sql_sees()
    latest = f"SELECT number FROM sessions WHERE cwd = path AND {sessions.LISTED} ORDER BY ended DESC LIMIT 1"
    sql = f"""SELECT path, root, repository, number FROM folders CROSS JOIN sessions ON number = ({latest})
        WHERE {seen} ORDER BY ended DESC"""
    return db.rows(sql, *values)


def position(db: Database, stored: Stored, at: int) -> int | None:
    """Where event `at` stands in its session, from 1."""
    row = events.row_id(db, stored.number, at)
    return row and row % events.SPAN


def stretch(db: Database, stored: Stored, first: int, last: int) -> list[Event]:
    """The events at these positions."""
    base = stored.number * events.SPAN
    sql = f"SELECT {events.COLUMNS} FROM events WHERE {events.OF_SESSION} ORDER BY id"
    return [events.from_row(row) for row in db.rows(sql, base + first, base + last)]


def marks(db: Database, stored: Stored, mark: str, spans: Sequence[tuple[int, int]]) -> dict[int, int]:
    """For each span of positions that holds such an event, by the span's index: the first one's number."""
    base, found = stored.number * events.SPAN, {}
    for condition in MARKS[mark]:
        sql = f"""SELECT span.key, (
            SELECT at FROM events WHERE {condition}
            AND events.id BETWEEN ?1 + json_extract(span.value, '$[0]')
            AND ?1 + json_extract(span.value, '$[1]') ORDER BY events.id LIMIT 1
        ) FROM json_each(?2) AS span"""
        found.update({index: at for index, at in db.rows(sql, base, json.dumps(spans)) if at})
    return found
