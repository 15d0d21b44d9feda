"""Noticing that the memories of an older store have yet to be gone over. Every recall loads this."""

from __future__ import annotations

import sqlite3

from holdover.store.database import Database, obstacle
from holdover.store.memories import TO_REVIEW


def catch_up(db: Database) -> None:
    """It runs until every transcript has been read again, since only that shows some pastes and scripts."""
    if not (until := db.meta(TO_REVIEW)):
        return
    from holdover.keep import old_memories
    from holdover.store.upgrade import FINISHED

    try:
        with db.writing():
            old_memories.review(db, until)
            if db.meta(FINISHED):
                db.delete_meta(TO_REVIEW)
    except sqlite3.Error as error:
        if not obstacle(error):  # an unwritable store is still read, and the next caller tries again
            raise
