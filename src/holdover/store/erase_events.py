"""Erasing events for good."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from holdover import digest
from holdover.agents.base import Head
from holdover.digest.state import DigestState
from holdover.errors import StoreError
from holdover.store import digests, events, memories, search_index, sessions
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.store.viewer import UNRESTRICTED
from holdover.store.writer import Writer
from holdover.system.paths import original


@contextmanager
def for_good(db: Database) -> Iterator[None]:
    """A transaction whose deletions leave no trace in the search index, the backups or the log."""
    with db.writing(durably=True):
        yield
        search_index.purge(db)
        memories.erase_backups(db)
    # Old pages stay in the write-ahead log until it is emptied.
    if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise StoreError(
            f"the sessions are forgotten, but another process is reading {db.path}, so their text stays in "
            "its write-ahead log until that process ends"
        )


def erase(db: Database, chosen: Mapping[int, Collection[int]]) -> None:
    with for_good(db):
        remove(db, chosen)


def remove(db: Database, chosen: Mapping[int, Collection[int]]) -> None:
    """`chosen` holds events' numbers by their session's. Only their keys stay, for syncs to pass over."""
    for number, numbers in chosen.items():
        if stored := sessions.by_number(db, UNRESTRICTED, number):
            rewrite(db, stored, without=numbers)


def rewrite(
    db: Database, stored: sessions.Stored, *, without: Collection[int], fence: Fence | None = None
) -> None:
    """Redact, index and digest a session anew from its stored events, but for those with these numbers."""
    number = stored.number
    sql = f"SELECT source, key, {events.COLUMNS} FROM events WHERE {events.OF_SESSION} ORDER BY id"
    rows = db.rows(sql, *events.bounds(number))
    db.run_many(
        "INSERT OR IGNORE INTO erased_events VALUES (?, ?)", [(number, r[1]) for r in rows if r[2] in without]
    )
    version, last_at, facts = db.row("SELECT version, last_at, facts FROM digests WHERE session = ?", number)
    sessions.delete_events(db, number)
    cwd = stored.cwd and original(stored.cwd)
    writer = Writer(db, number, DigestState.begin(cwd), 0, last_at, {row[1]: row[2] for row in rows})
    writer.fence = fence
    if not without:  # no event holds the time of a command's result
        writer.state.started, writer.state.ended = stored.started, stored.ended
    for row in rows:
        writer.add(row[0], row[1], events.from_row(row[2:]))
    writer.flush()
    head = Head(stored.id, cwd, stored.ended, "" if stored.subagent else None, stored.headless)
    digests.save(writer, head, scrub(json.loads(facts)), f"{version.rpartition('.')[0]}.{digest.VERSION}")
