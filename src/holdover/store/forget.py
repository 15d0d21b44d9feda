"""Erasing sessions for good."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from datetime import date, datetime

from holdover.errors import UsageError
from holdover.store import erase_events, events, folders, memories, sessions, skills
from holdover.store.database import Database
from holdover.store.digests import TITLES
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.store.writer import title_key


def moment(before: str | date | None) -> float:
    """The Unix time that a date or an ISO time stands for; local time, unless it names a zone."""
    if before is None:
        return float("inf")
    try:
        return datetime.fromisoformat(
            before.strip() if isinstance(before, str) else before.isoformat()
        ).timestamp()
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"{before!r} is not a date; write it as 2026-03-31, or as 2026-03-31T18:00Z"
        ) from None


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
    with erase_events.for_good(db):
        copied = _copied_events(db, chosen)
        for row in memories.drawn_from(db, chosen) if with_memories else ():
            memories.erase(db, row, "forgotten")
        for stored in chosen:
            _erase_title_in_forks(db, stored)
            sessions.delete(db, stored.number)
            skills.forget_session(db, stored.agent, stored.id)
            db.run("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", stored.agent, stored.id)
            family = f"{sessions.FAMILY} SELECT id FROM family_sources"
            db.run(f"DELETE FROM readings WHERE source IN ({family})", stored.id, stored.agent)
            sql = "UPDATE sessions SET inherited = 0, forked = NULL WHERE continues = ? AND agent = ?"
            db.run(sql, stored.id, stored.agent)
        erase_events.remove(db, copied)
