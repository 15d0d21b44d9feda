"""Queries on memories. One that is forgotten or rejected stays as a row without text."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterable
from dataclasses import astuple, fields, replace

from holdover.errors import HoldoverError, NotFoundError, StoreError
from holdover.light import light_dataclass
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import JSON_LIST, Condition, Viewer

TO_REVIEW = "memories to review"  # in `meta`: those saved until this time were saved by laxer rules
SHORT_ID = 8
TICK = 1e-6  # seconds
ACTIVE = ("active",)
PROPOSED = ("proposed",)
LIVE = ("active", "proposed")
WITH_TEXT = ("active", "proposed", "superseded")
ERASED = ("forgotten", "rejected")
ANY_STATE = WITH_TEXT + ERASED
# Entries of a history that decide nothing about the memory's wording or state.
MARKS = ("pinned", "unpinned", "confirmed", "redacted")
NOT_ERASED = "state NOT IN ('forgotten', 'rejected')"


@light_dataclass
class Row:
    """A row of the table `memories`. `stated` is the time of its latest evidence.

    `replaces` is the memory that this one superseded, or will once it is accepted.
    """

    id: str
    text: str
    kind: str
    state: str
    project: str | None
    chat: str | None
    stated: float
    agent: str | None = None
    session: str | None = None
    at: int | None = None
    replaces: str | None = None


_COLUMNS = [each.name for each in fields(Row)]


def new_id() -> str:
    return os.urandom(16).hex()


def where(db: Database, condition: str, *values: object) -> list[Row]:
    """The latest evidence comes first."""
    sql = f"SELECT {', '.join(_COLUMNS)} FROM memories WHERE {condition} ORDER BY stated DESC, id"
    return [Row(*row) for row in db.rows(sql, *values)]


def _select(db: Database, states: Collection[str], *conditions: Condition) -> list[Row]:
    sql = " AND ".join(
        [f"state IN ({', '.join('?' * len(states))})", *(f"({each})" for each, _ in conditions)]
    )
    return where(db, sql, *states, *(value for _, values in conditions for value in values))


# What somebody is shown.


def listed(db: Database, viewer: Viewer) -> list[Row]:
    """Of every project, but for the erased."""
    return _select(db, WITH_TEXT, viewer.sql_sees("project"))


def applying(db: Database, viewer: Viewer, folders: list[str], states: Collection[str]) -> list[Row]:
    """The global memories, those of these folders, and those of the viewer's own chat in any folder."""
    here = f"project ISNULL OR project IN {JSON_LIST} OR chat = ?"
    return _select(db, states, viewer.sql_sees("project"), (here, [json.dumps(folders), viewer.chat]))


def page(db: Database, viewer: Viewer, state: str, skip: int, limit: int) -> list[Row]:
    """It walks an index, so it costs no more in a larger store."""
    seen, values = viewer.sql_sees("project")
    ids = f"SELECT id FROM memories WHERE state = ? AND {seen} ORDER BY stated DESC, id DESC LIMIT ? OFFSET ?"
    return where(db, f"id IN ({ids})", state, *values, limit, skip)


def find(db: Database, viewer: Viewer, prefix: str, states: Collection[str] = WITH_TEXT) -> Row:
    """The memory with this id, or unique prefix of an id. One of an excluded folder can still be named."""
    start = prefix.strip().lower().encode(errors="replace").decode()
    in_range = where(db, "id BETWEEN ? AND ?", start, start + "\U0010ffff") if start else []
    found = [row for row in in_range if row.state in states]
    if not found:
        raise NotFoundError(f"no memory has the id {prefix!r}; `holdover memory list --all` lists them")
    if len(found) > 1:
        raise HoldoverError(f"the id {prefix!r} is ambiguous: it fits {len(found)} memories")
    if not viewer.sees_chat(found[0].chat):
        raise NotFoundError(f"memory {prefix!r} belongs to another chat, so it is not shown here")
    return found[0]


def latest_changes(db: Database, action: str | None, limit: int) -> list[tuple[str, float, str, str]]:
    """The id, time, action and memory of each, in any chat or project. They hold no text."""
    sql = """SELECT id, time, action, memory FROM memory_changes WHERE action = coalesce(?, action)
        ORDER BY time DESC LIMIT ?"""
    return db.rows(sql, action, limit)


# For the store's own work, and for following one memory or session to others.


def get(db: Database, memory: str | None) -> Row | None:
    """By its whole id, even if it is erased."""
    return next(iter(where(db, "id = ?", memory)), None)


def every(db: Database, states: Collection[str] = ANY_STATE) -> list[Row]:
    return _select(db, states)


def projects(db: Database) -> list[str]:
    return [path for (path,) in db.rows("SELECT DISTINCT project FROM memories WHERE project NOT NULL")]


def drawn_from(db: Database, chosen: Iterable[Stored]) -> list[Row]:
    wanted = {(stored.agent, stored.id) for stored in chosen}
    drawn = _select(db, WITH_TEXT, ("session NOT NULL", []))
    return [row for row in drawn if (row.agent, row.session) in wanted]


def of_session(db: Database, session: int) -> list[Row]:
    """Those drawn from the session with this number, but for the erased."""
    own = "(agent, session) = (SELECT agent, id FROM sessions WHERE number = ?)"
    return where(db, f"{own} AND {NOT_ERASED}", session)


def active_beside(db: Database, row: Row) -> list[Row]:
    """The others in force in the same project and chat."""
    return _select(db, ACTIVE, ("id != ? AND project IS ? AND chat IS ?", [row.id, row.project, row.chat]))


def active_alternatives(db: Database, row: Row) -> list[Row]:
    """Those in force that this one replaces, or that replaced it."""
    return _select(db, ACTIVE, ("id = ? OR replaces = ?", [row.replaces, row.id]))


def proposed_instead_of(db: Database, row: Row) -> list[Row]:
    return _select(db, PROPOSED, ("replaces = ?", [row.id]))


def stated_after(db: Database, moment: float) -> list[Row]:
    return where(db, "stated > ?", moment)


def short_id(db: Database, memory: str) -> str:
    start = memory[:SHORT_ID]
    twins = db.value("SELECT count(*) FROM memories WHERE id BETWEEN ? AND ?", start, start + "\U0010ffff")
    return memory if twins > 1 else start


def write(db: Database, row: Row) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[1:])
    marks = ", ".join("?" * len(_COLUMNS))
    db.run(f"INSERT INTO memories VALUES ({marks}) ON CONFLICT DO UPDATE SET {updates}", *astuple(row))


def save(db: Database, row: Row, action: str, fingerprint: str, other: str | None = None) -> None:
    """Write a memory as it is now, and add that to its history. `other` is the memory that caused it."""
    write(db, row)
    # The history may come from a machine whose clock was ahead, and this entry must still be its last.
    moment = max(time.time(), last_changed(db, row.id) + TICK)
    change = (new_id(), row.id, moment, action, row.text, fingerprint, other)
    db.run("INSERT INTO memory_changes VALUES (?, ?, ?, ?, ?, ?, ?)", *change)


def set_stated(db: Database, memory: str, moment: float) -> None:
    """It leaves no entry in the history."""
    db.run("UPDATE memories SET stated = ? WHERE id = ?", moment, memory)


def changes(db: Database, memory: str) -> list[tuple[str, float, str, str, str | None]]:
    sql = "SELECT id, time, action, text, other FROM memory_changes WHERE memory = ? ORDER BY time, rowid"
    return db.rows(sql, memory)


def fingerprints(db: Database, rows: Iterable[Row]) -> list[tuple[str, str]]:
    """Of every wording that these memories have had, each with its memory's id."""
    sql = "SELECT fingerprint, memory FROM memory_changes WHERE memory IN (SELECT value FROM json_each(?))"
    return db.rows(sql, json.dumps([row.id for row in rows]))


def is_pinned(db: Database, memory: str) -> bool:
    sql = """SELECT action FROM memory_changes WHERE memory = ? AND +action IN ('pinned', 'unpinned')
        ORDER BY time DESC, rowid DESC"""
    return bool(db.value(sql, memory) == "pinned")


def pinned(db: Database) -> set[str]:
    ever = db.rows("SELECT DISTINCT memory FROM memory_changes WHERE action = 'pinned'")
    return {memory for (memory,) in ever if is_pinned(db, memory)}


def confirmed(db: Database) -> dict[str, float]:
    """When the user last said, of each memory, that it holds despite a doubt."""
    return dict(db.rows("SELECT memory, max(time) FROM memory_changes WHERE action = 'confirmed' GROUP BY 1"))


def doubting(db: Database) -> set[str]:
    """The proposals in the user's own words that were found to bear on a memory."""
    sql = "SELECT memory FROM memory_changes WHERE action = 'proposed' AND other NOT NULL"
    return {memory for (memory,) in db.rows(sql)}


def is_untouched(db: Database, memory: str) -> bool:
    """Whether only one keeping of a session speaks for it: nobody has said it again, or decided on it."""
    sql = """SELECT 1 FROM memory_changes WHERE memory = ?
        AND +action NOT IN ('saved', 'proposed', 'superseded', 'restored', 'redacted')"""
    return not db.value(sql, memory)


def first_saved(db: Database, memory: str) -> float:
    return db.value("SELECT min(time) FROM memory_changes WHERE memory = ?", memory) or 0.0


def last_changed(db: Database, memory: str) -> float:
    return db.value("SELECT max(time) FROM memory_changes WHERE memory = ?", memory) or 0.0


def superseded_by(db: Database, memory: str) -> list[Row]:
    """Those whose last change of state was to give way to this one."""
    last = """SELECT other FROM memory_changes WHERE memory = memories.id
        AND +action IN ('superseded', 'withdrawn') ORDER BY time DESC, rowid DESC"""
    return where(db, f"state = 'superseded' AND ({last}) = ?", memory)


def was_active(db: Database, memory: str) -> bool:
    """Whether a superseded memory was in force until then, rather than proposed."""
    sql = """SELECT action FROM memory_changes WHERE memory = ?
        AND +action IN ('added', 'saved', 'accepted', 'restored', 'proposed', 'reopened')
        ORDER BY time DESC, rowid DESC"""
    return db.value(sql, memory) not in ("proposed", "reopened")


def erase(db: Database, row: Row, state: str) -> None:
    """Take the text out of a memory, its history and the backups. Call `flush` after the transaction."""
    save(db, replace(row, text="", state=state), state, "")
    db.run("UPDATE memory_changes SET text = '' WHERE memory = ?", row.id)
    erase_backups(db)


def erase_backups(db: Database) -> None:
    for backup in db.backups():
        try:
            os.unlink(backup)
        except OSError as error:
            raise StoreError(
                f"cannot erase the backup {backup}: {error.strerror}; nothing was forgotten"
            ) from error


def flush(db: Database) -> None:
    """Old pages stay in the write-ahead log until it is emptied."""
    if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise StoreError(
            f"the memory is forgotten, but another process is reading {db.path}, so its text stays in the "
            "write-ahead log until that process ends"
        )


def progress(db: Database, stored: Stored) -> tuple[int, int]:
    """The last events of a session that the rules, and a model, have been through."""
    return db.row("SELECT ruled, judged FROM kept WHERE session = ?", stored.number) or (0, 0)


def is_due(db: Database, stored: Stored) -> bool:
    return progress(db, stored)[0] < last_event(db, stored)


def last_event(db: Database, stored: Stored) -> int:
    return db.value("SELECT last_at FROM digests WHERE session = ?", stored.number) or 0


def set_progress(db: Database, stored: Stored, ruled: int, judged: int) -> None:
    sql = "INSERT OR REPLACE INTO kept SELECT number, ?, ? FROM sessions WHERE number = ?"
    db.run(sql, ruled, judged, stored.number)
