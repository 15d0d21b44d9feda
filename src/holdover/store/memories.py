"""Queries on memories. One that is forgotten or rejected stays as a row without text."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields, replace

from holdover.errors import HoldoverError, NotFoundError, StoreError
from holdover.store.database import Database
from holdover.store.sessions import Stored

SHORT_ID = 8
TICK = 1e-6  # seconds
ERASED = ("forgotten", "rejected")
# Entries of a history that decide nothing about the memory's wording or state.
MARKS = ("pinned", "unpinned", "confirmed", "redacted")
NOT_ERASED = "state NOT IN ('forgotten', 'rejected')"


@dataclass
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


def projects(db: Database) -> list[str]:
    return [path for (path,) in db.rows("SELECT DISTINCT project FROM memories WHERE project NOT NULL")]


def drawn_from(db: Database, chosen: Iterable[Stored]) -> list[Row]:
    wanted = {(stored.agent, stored.id) for stored in chosen}
    return [
        row for row in where(db, f"session NOT NULL AND {NOT_ERASED}") if (row.agent, row.session) in wanted
    ]


def find(db: Database, prefix: str, condition: str = NOT_ERASED) -> Row:
    """The memory with this id, or unique prefix of an id."""
    start = prefix.strip().lower().encode(errors="replace").decode()
    found = where(db, f"id BETWEEN ? AND ? AND {condition}", start, start + "\U0010ffff") if start else []
    if not found:
        raise NotFoundError(f"no memory has the id {prefix!r}; `holdover memory list --all` lists them")
    if len(found) > 1:
        raise HoldoverError(f"the id {prefix!r} is ambiguous: it fits {len(found)} memories")
    return found[0]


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
