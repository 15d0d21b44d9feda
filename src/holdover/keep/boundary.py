"""Keeping one session: what is new in it since it was last kept."""

from __future__ import annotations

from holdover.keep import rules
from holdover.keep.judge import judge
from holdover.keep.keeper import Keeper
from holdover.keep.shelf import Shelf, present
from holdover.keep.skills import drafts
from holdover.store import events, memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from holdover.agents.base import Env
    from holdover.config import Config
    from holdover.keep.records import Finding, Kept
    from holdover.model import Event
    from holdover.store.database import Database
    from holdover.store.sessions import Stored


def keep(db: Database, config: Config, env: Env, stored: Stored, *, dry_run: bool = False) -> Kept:
    """The rules' result is stored first, so that a slow model holds nothing up. It is asked at most once."""
    shelf = Shelf.of_session(db, config, stored)
    keeper, last = Keeper(shelf, env, stored), memories.last_event(db, stored)
    ruled, judged = memories.progress(db, stored)

    def store(by_rules: list[Finding], by_model: list[Finding] | None) -> Kept:
        with db.writing():
            for finding in by_rules:
                keeper.take(finding)
            for finding in by_model or ():
                keeper.take(finding, reworded=True)
            memories.set_progress(db, stored, last, judged if by_model is None else last)
            result = keeper.result()
            if dry_run:
                db.run("ROLLBACK")
        return result

    found = list(rules.findings(_between(db, stored, ruled, last)))
    if not dry_run:
        store(found, None)
    skills = drafts.draft(db, config, env, stored, dry_run=dry_run)
    known = [present(db, row) for row in shelf.rows()]
    by_model = (
        judge(config, env, stored, _between(db, stored, judged, last), known) if judged < last else None
    )
    return store(found if dry_run else [], by_model).replace(skills=skills)


def _between(db: Database, stored: Stored, after: int, last: int) -> Iterator[Event]:
    sql = f"SELECT {events.COLUMNS} FROM events WHERE {events.OF_SESSION} AND at > ? AND at <= ? ORDER BY id"
    yield from map(events.from_row, db.run(sql, *events.bounds(stored.number), after, last))
