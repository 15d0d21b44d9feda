"""A session's notes, on their way between machines. All are kept, and one that is forgotten stays so."""

import time
from dataclasses import asdict, replace

from holdover.store import notes
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.threads import key
from holdover.team import portable


def of_session(db: Database, stored: Stored) -> list[portable.Note] | None:
    rows = notes.of_session(db, stored, forgotten=True)
    return [
        portable.Note(id=row.id, author=row.author, written=row.written, **asdict(row.content))
        for row in rows
    ] or None


def take(db: Database, stored: Stored, new: portable.Session) -> bool:
    """Returns whether anything changed."""
    changed = False
    for theirs in new.notes or ():
        own, content = notes.by_id(db, theirs.id), _content(theirs).cleaned()
        if own is None:
            row = notes.Row(
                theirs.id, key(stored), theirs.author, theirs.written, time.time(), False, content
            )
            notes.save(db, stored, row)
            changed = True
        elif own.session != key(stored):
            continue
        elif own.content.parts() and not content.parts():
            notes.save(db, stored, replace(own, changed=time.time(), is_local=False, content=content))
            changed = True
        elif own.is_local and bool(own.content.parts()) == bool(content.parts()):
            notes.save(db, stored, replace(own, is_local=False))  # it has arrived there
    return changed


def joined(theirs: portable.Session, ours: portable.Session) -> list[portable.Note] | None:
    found = {note.id: note for note in ours.notes or ()}
    found |= {note.id: note for note in theirs.notes or () if note.id not in found or _is_forgotten(note)}
    return sorted(found.values(), key=lambda note: (note.written, note.id)) or None


def without_forgotten(theirs: portable.Session, ours: portable.Session) -> list[portable.Note] | None:
    """Their notes and no new one, less those that were forgotten here."""
    known = {note.id for note in theirs.notes or ()}
    return [note for note in joined(theirs, ours) or () if note.id in known] or None


def _content(note: portable.Note) -> notes.Content:
    return notes.Content(note.text, note.decided, note.dead_ends, note.open, note.next)


def _is_forgotten(note: portable.Note) -> bool:
    return not _content(note).parts()
