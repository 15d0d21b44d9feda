"""What is left to do after a release that redacts or digests better, once the sources are read again."""

from __future__ import annotations

from holdover.store import erase_events, search_index, sessions
from holdover.store.survey import UPGRADED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.store.database import Database


def finish(db: Database) -> None:
    """It can be cut short and run again."""
    # Recorded and imported sessions have no source, and the reader version 0.
    for (number,) in db.rows("SELECT session FROM digests WHERE version LIKE '0.%'"):
        with db.writing():
            for stored in list(sessions.where(db, "number = ?", number)):
                erase_events.rewrite(db, stored, without=())
    with db.writing():
        search_index.purge(db)  # or it would keep the words of what has only now been redacted
        db.run("DELETE FROM meta WHERE name = ?", UPGRADED)
