"""Keeping one session: what is new in it since it was last kept."""

from __future__ import annotations

from holdover.keep import rules
from holdover.keep.keeper import Keeper
from holdover.keep.shelf import Shelf
from holdover.keep.skills import drafts
from holdover.store import events, memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from holdover.agents.base import Env
    from holdover.config import Config
    from holdover.keep.records import Kept
    from holdover.model import Event
    from holdover.store.database import Database
    from holdover.store.sessions import Stored


def keep(db: Database, config: Config, env: Env, stored: Stored, *, dry_run: bool = False) -> Kept:
    keeper = Keeper(Shelf.of_session(db, config, stored), env, stored)
    ruled, judged = memories.progress(db, stored)
    last = memories.last_event(db, stored)
    found = list(rules.findings(_between(db, stored, ruled, last)))
    with db.writing():
        for finding in found:
            keeper.take(finding)
        memories.set_progress(db, stored, last, judged)
        result = keeper.result()
        if dry_run:
            db.run("ROLLBACK")
    result.skills = drafts.draft(db, config, env, stored, dry_run=dry_run)
    return result


def _between(db: Database, stored: Stored, after: int, last: int) -> Iterator[Event]:
    sql = f"SELECT {events.COLUMNS} FROM events WHERE {events.OF_SESSION} AND at > ? AND at <= ? ORDER BY id"
    return map(events.from_row, db.run(sql, *events.bounds(stored.number), after, last))
