"""Erasing sessions, or some of their events, for good."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from holdover import digest
from holdover.agents.base import Head
from holdover.digest.state import DigestState
from holdover.errors import StoreError
from holdover.store import digests, events, folders, memories, notes, search_index, sessions, skills, threads
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.digests import TITLES
from holdover.store.fence import Fence
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.store.writer import Writer, title_key
from holdover.system.paths import original


def with_bare_copies(db: Database, chosen: list[Stored]) -> list[Stored]:
    """These sessions, and the unlisted copies that hold nothing else."""
    found = {stored.number: stored for stored in chosen}
    for stored in chosen:
        forks = sessions.forks(db, UNRESTRICTED, stored)
        found.update((fork.number, fork) for fork in forks if fork.forked is None)
    return list(found.values())


def beyond(db: Database, below: Collection[str], chosen: list[Stored]) -> Iterator[str]:
    """What stays of the projects in these folders. If they are excluded, no listing shows it."""
    known = folders.every(db)
    inside = [folder for folder in known if folder.path in below]
    repositories = {f.repository for f in inside if f.repository and f.root in (f.path, f.real)}
    for folder in known:
        linked = folder.repository in repositories and folder.path not in below
        if linked and db.value("SELECT 1 FROM sessions WHERE cwd = ?", folder.path):
            yield f"the sessions in {folder.path}, a worktree of it, stay; `forget --cwd` erases them"
    paths = {path for folder in inside for path in (folder.path, folder.real)}
    drawn = {row.id for row in memories.drawn_from(db, chosen)}
    rows = (row for row in memories.where(db, memories.NOT_ERASED) if row.project in paths)
    if ids := [memories.short_id(db, row.id) for row in rows if row.id not in drawn]:
        yield f"the project's other memories stay; `holdover memory forget {' '.join(ids)}` erases them"
    if names := [skill.name for skill in skills.every(db) if skill.project in paths]:
        yield f"the project's skills stay ({', '.join(names)}); `holdover skill forget NAME` erases one"


def _copied_events(db: Database, chosen: list[Stored]) -> dict[int, list[int]]:
    """By fork that has gone on from one of these sessions: the numbers of the events that it copied."""
    sql = f"SELECT at FROM events WHERE {events.OF_SESSION} ORDER BY id LIMIT ?"
    return {
        fork.number: [at for (at,) in db.rows(sql, *events.bounds(fork.number), fork.inherited)]
        for stored in chosen
        for fork in sessions.forks(db, UNRESTRICTED, stored)
    }


def _erase_title_in_forks(db: Database, stored: Stored) -> None:
    """A fork copies its title too."""
    facts = json.loads(db.value("SELECT facts FROM digests WHERE session = ?", stored.number) or "{}")
    sql = """INSERT OR IGNORE INTO erased_events
        SELECT number, ? FROM sessions WHERE continues = ? AND agent = ? AND inherited"""
    db.run_many(
        sql, [(title_key(facts[name]), stored.id, stored.agent) for name in TITLES if facts.get(name)]
    )


def erase(db: Database, chosen: list[Stored], *, with_memories: bool = False) -> None:
    """What stays is each session's id, source and folder, so that no later sync reads it again."""
    with _for_good(db):
        copied = _copied_events(db, chosen)
        for row in memories.drawn_from(db, chosen) if with_memories else ():
            memories.erase(db, row, "forgotten")
        for stored in chosen:
            _erase_title_in_forks(db, stored)
            sessions.delete(db, stored.number)
            threads.delete_marks(db, threads.key(stored))
            notes.delete_of_session(db, stored)
            skills.forget_session(db, stored.agent, stored.id)
            db.run("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", stored.agent, stored.id)
            family = f"{sessions.FAMILY} SELECT id FROM family_sources"
            db.run(f"DELETE FROM readings WHERE source IN ({family})", stored.id, stored.agent)
            sql = "UPDATE sessions SET inherited = 0, forked = NULL WHERE continues = ? AND agent = ?"
            db.run(sql, stored.id, stored.agent)
        _remove_events(db, copied)


@contextmanager
def _for_good(db: Database) -> Iterator[None]:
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


def erase_note(db: Database, stored: Stored, note: notes.Row) -> None:
    with _for_good(db):
        notes.erase(db, stored, note)
        sql = "UPDATE sessions SET unfinished = ? WHERE number = ?"
        db.run(sql, sessions.digest(db, stored).unfinished, stored.number)
        notes.index(db, stored.number)
        threads.note_change(db, stored.number)


def erase_events(db: Database, chosen: Mapping[int, Collection[int]]) -> None:
    with _for_good(db):
        _remove_events(db, chosen)


def _remove_events(db: Database, chosen: Mapping[int, Collection[int]]) -> None:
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
