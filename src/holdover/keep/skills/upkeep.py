"""Noticing that the stored skills were redacted by other rules than today's. Every sync loads this."""

from __future__ import annotations

import sqlite3

from holdover import redact
from holdover.store import skills
from holdover.store.database import Database

# In `meta`. An older Holdover lowers the first, so what it adds is gone over by the next newer one.
RULES = "skills redacted by"
UNFINISHED = "skill files to redact"


def catch_up(db: Database, *, retry: bool = False) -> list[str]:
    """Returns why any file could not be rewritten. With `retry`, those of an earlier run are tried again."""
    is_due = db.meta(RULES) != redact.VERSION or (retry and db.meta(UNFINISHED))
    if not is_due or not skills.any_stored(db):
        return []
    from holdover.keep.skills.redacting import redact_again  # late: needed once after an upgrade

    try:
        failures = redact_again(db)
        with db.writing():
            db.set_meta(RULES, redact.VERSION)
            db.set_meta(UNFINISHED, len(failures))
    except sqlite3.OperationalError:
        return []  # a store that cannot be written now is still read; the next caller tries again
    return failures
