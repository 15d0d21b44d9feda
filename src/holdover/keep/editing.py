"""Changing memories. The caller holds the transaction."""

from __future__ import annotations

import time

from holdover.errors import HoldoverError, UsageError
from holdover.keep.meaning import Meaning
from holdover.keep.records import KINDS, MAX_TEXT
from holdover.redact import redact
from holdover.store import memories
from holdover.store.memories import Row
from holdover.system.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.keep.shelf import Shelf
    from holdover.store.database import Database
    from holdover.store.sessions import Stored

LIVE = "state IN ('active', 'proposed')"


def cleaned(text: str) -> str:
    """`text` as it may be stored."""
    if len(text) > MAX_TEXT:
        raise UsageError(f"a memory is at most {MAX_TEXT:,} characters, and this one has {len(text):,}")
    if not (text := redact(printable(text)).strip()):
        raise UsageError("a memory cannot be empty")
    return text


def checked_kind(kind: str) -> str:
    if kind not in KINDS:
        raise UsageError(f"unknown kind {kind!r}; the kinds are {', '.join(KINDS)}")
    return kind


def save(db: Database, row: Row, action: str, other: str | None = None) -> Row:
    memories.save(db, row, action, Meaning(row.text).fingerprint(), other)
    return row


def supersede(db: Database, old: Row, new: Row) -> Row:
    return save(db, old.replace(state="superseded"), "superseded", new.id)


def add(
    shelf: Shelf, text: str, kind: str, *, is_global: bool, source: Stored | None, replaces: str | None = None
) -> Row:
    """What was asked for is stored, unless the same words are there. It supersedes what it contradicts."""
    db, project = shelf.db, shelf.project
    if is_global and shelf.chat:
        raise UsageError("a chat's memories stay in that chat, so this one cannot be global")
    if not is_global and shelf.config.excludes(project.asked, project.real, project.root):
        raise HoldoverError(f"{project.root} is excluded in the configuration; nothing was saved")
    row = Row(memories.new_id(), cleaned(text), checked_kind(kind), "active", None, shelf.chat, time.time())
    if source:
        row.agent, row.session = source.agent, source.id
    meaning = Meaning(row.text)
    peers = [(peer, Meaning(peer.text)) for peer in shelf.rows(LIVE) if (peer.project is None) == is_global]
    beaten = [peer for peer, known in peers if meaning.contradicts(known)]
    if replaces:
        named = memories.find(db, replaces, LIVE)
        if all(named.id != peer.id for peer, _ in peers):
            raise UsageError(f"memory {replaces} belongs elsewhere, so this one cannot replace it")
        beaten = [named, *(peer for peer in beaten if peer.id != named.id)]
    same = (peer for peer, known in peers if (known.words or known.text) == (meaning.words or meaning.text))
    twin = next(same, None)
    if twin and twin.state == "active":  # said again, it outranks what was said in between
        row = save(db, twin.replace(stated=row.stated), "restated")
    elif twin:
        row = accept(db, twin)
    else:
        row.project = None if is_global else shelf.settle()
        row.replaces = beaten[0].id if beaten else None
        save(db, row, "added")
    for old in beaten:
        for still in memories.where(db, f"id = ? AND id != ? AND {LIVE}", old.id, row.id):
            supersede(db, still, row)
    return row


def edit(db: Database, row: Row, text: str | None, kind: str | None) -> Row:
    changed = row.replace(
        text=row.text if text is None else cleaned(text), kind=checked_kind(kind or row.kind)
    )
    return row if changed == row else save(db, changed.replace(stated=time.time()), "edited")


def accept(db: Database, row: Row) -> Row:
    """A person's word is the latest evidence. It also brings back a memory that was superseded."""
    if row.state == "active":
        return row
    row = save(db, row.replace(state="active", stated=time.time()), "accepted")
    meaning = Meaning(row.text)
    rivals = "state = 'active' AND id != ?1 AND (project IS ?2 AND chat IS ?3 OR id = ?4 OR replaces = ?1)"
    for old in memories.where(db, rivals, row.id, row.project, row.chat, row.replaces):
        if row.replaces == old.id or old.replaces == row.id or meaning.contradicts(Meaning(old.text)):
            supersede(db, old, row)
    return row
