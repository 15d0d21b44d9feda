"""What is left to do after `exclude`, redaction or digests have changed, once the sources are read again."""

from __future__ import annotations

import time
from dataclasses import replace

from holdover.config import Config
from holdover.redact import redact
from holdover.store import forget, imported, memories, notes, search_index, sessions, threads
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.store.survey import UPGRADED
from holdover.store.viewer import UNRESTRICTED, Viewer

FINISHED = "read again"  # in `meta`, once an upgrade has been finished


def finish(db: Database, config: Config) -> None:
    """It can be cut short and run again."""
    viewer = Viewer.of_every_chat(db, config)
    # Recorded and imported sessions have no source, and the reader version 0.
    for (number,) in db.rows("SELECT session FROM digests WHERE version LIKE '0.%'"):
        with db.writing():
            if stored := sessions.by_number(db, UNRESTRICTED, number):
                # An excluded project's own sessions are only hidden, and a colleague's folders are not ours.
                arrival = imported.get(db, number)
                is_ours = viewer.sees_folder(stored.cwd) and not (arrival and arrival.owner)
                forget.rewrite(db, stored, without=(), fence=Fence(config) if is_ours else None)
    with db.writing():
        _redact_memories(db)
        _redact_titles(db)
        _redact_notes(db)
        db.set_meta(FINISHED, 1)
        search_index.purge(db)  # or it would keep the words of what has only now been redacted
        db.run("DELETE FROM meta WHERE name = ?", UPGRADED)


def _redact_titles(db: Database) -> None:
    for session, title in db.rows("SELECT session, title FROM thread_marks WHERE title NOT NULL"):
        if (clean := redact(title)) != title:
            threads.mark(db, session, title=clean)


def _redact_notes(db: Database) -> None:
    for row in notes.every(db):
        stored = sessions.by_id(db, UNRESTRICTED, row.session.partition(":")[0], row.session_id)
        if stored and (clean := row.content.cleaned()) != row.content:
            notes.save(db, stored, replace(row, content=clean, changed=time.time()))


def _redact_memories(db: Database) -> None:
    for key, text in db.rows("SELECT id, text FROM memory_changes WHERE text != ''"):
        if (clean := redact(text)) != text:
            db.run("UPDATE memory_changes SET text = ? WHERE id = ?", clean, key)
    for row in memories.where(db, memories.NOT_ERASED):
        if (clean := redact(row.text)) != row.text:
            memories.save(db, replace(row, text=clean), "redacted", "")  # so that it is pushed again
