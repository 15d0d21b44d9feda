"""Making sure that sessions have their threads before those are read. Every brief loads this."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection
from functools import partial

from holdover.errors import StoreError
from holdover.store import threads
from holdover.store.database import Database, obstacle
from holdover.store.opening import StandIn


def link_what_is_due(db: Database, within: Collection[str] | None = None, most: int | None = None) -> None:
    """A store that cannot be written to is still read, and the next caller tries again."""
    if not threads.any_due(db):
        return
    from holdover.store import linker  # late: most calls find everything linked

    work = partial(linker.catch_up, db, within, most)
    try:
        if not isinstance(db, StandIn):
            work()
        elif db.is_copy:
            db.unsealed(work)
    except (sqlite3.Error, StoreError) as error:
        if not obstacle(error):
            raise
