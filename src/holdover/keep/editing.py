"""Changing memories. The caller holds the transaction."""

from __future__ import annotations

import json
import time
from dataclasses import replace

from holdover.errors import HoldoverError, UsageError
from holdover.keep import changes
from holdover.keep.known import Known
from holdover.keep.meaning import Meaning
from holdover.keep.records import KINDS, MAX_TEXT, MOST_BYTES
from holdover.keep.scope import MemoryScope
from holdover.redact import redact
from holdover.store import memories
from holdover.store.database import Database
from holdover.store.memories import LIVE, Row
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.store.withdrawing import take_back
from holdover.system.text import printable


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


def check_place(scope: MemoryScope, *, is_global: bool) -> None:
    project = scope.project
    if is_global and not scope.viewer.is_owner:
        raise UsageError("a chat's memories stay in that chat, so this one cannot be global")
    if not is_global and scope.config.excludes(project.asked, project.real, project.root):
        raise HoldoverError(f"{project.root} is excluded in the configuration; nothing was saved")


def save(db: Database, row: Row, action: str, other: str | None = None) -> Row:
    memories.save(db, row, action, Meaning(row.text).fingerprint(), other)
    return row


def supersede(db: Database, old: Row, new: Row) -> Row:
    return save(db, replace(old, state="superseded"), "superseded", new.id)


def add(
    scope: MemoryScope,
    text: str,
    kind: str,
    *,
    is_global: bool,
    source: Stored | None,
    replaces: str | None = None,
    known: Known | None = None,
) -> Row:
    """What was asked for is stored, unless the same words are there. It supersedes what it reverses.

    A caller that adds many passes what is `known` in the scope, which is kept up to date.
    """
    db = scope.db
    check_place(scope, is_global=is_global)
    chat = None if is_global else scope.chat
    row = Row(memories.new_id(), cleaned(text), checked_kind(kind), "active", None, chat, time.time())
    if source:
        row.agent, row.session = source.agent, source.id
    known = known or Known(db, scope.rows(LIVE))
    meaning = known.meaning(row.text)
    peers = [peer for peer in known.near(meaning) if (peer.project is None) == is_global]
    beaten = [peer for peer in peers if gives_way(db, peer, known.meaning(peer.text), meaning)]
    if replaces:
        named = memories.find(db, UNRESTRICTED, replaces, LIVE)  # the next line asks more than a viewer
        if named.id not in known.rows or (named.project is None) != is_global:
            raise UsageError(f"memory {replaces} belongs elsewhere, so this one cannot replace it")
        beaten = [named, *(peer for peer in beaten if peer.id != named.id)]
    twin = next((peer for peer in peers if known.meaning(peer.text).is_worded_like(meaning)), None)
    if twin and twin.state == "active":  # said again, it outranks what was said in between
        row = save(db, replace(twin, stated=row.stated), "restated")
    elif twin:
        row = accept(db, twin)
    else:
        row.project = None if is_global else scope.settle()
        row.replaces = beaten[0].id if beaten else None
        save(db, row, "added")
    known.note(row)
    for old in beaten:
        still = memories.get(db, old.id)
        if still and still.id != row.id and still.state in LIVE:
            known.note(supersede(db, still, row))
    return row


def edit(db: Database, row: Row, text: str | None, kind: str | None) -> Row:
    """A new wording supersedes what it reverses, as if it had been added."""
    changed = replace(
        row, text=row.text if text is None else cleaned(text), kind=checked_kind(kind or row.kind)
    )
    if changed == row:
        return row
    if changed.text == row.text:
        return save(db, changed, "edited")
    changed = save(db, replace(changed, stated=time.time()), "edited")
    if changed.state == "active":
        _supersede_reversed(db, changed)
    return changed


def accept(db: Database, row: Row) -> Row:
    """A person's word is the latest evidence.

    It brings back a memory that was superseded. Of an active one it settles the doubts.
    """
    if row.state == "active":
        return save(db, row, "confirmed")
    row = save(db, replace(row, state="active", stated=time.time()), "accepted")
    for old in memories.active_alternatives(db, row):
        supersede(db, old, row)
    _supersede_reversed(db, row)
    if row.replaces and changes.only_withdraws(row.text):  # "forget that rule" is no rule itself
        return save(db, replace(row, state="superseded"), "withdrawn")
    return row


def pin(db: Database, row: Row) -> Row:
    """To pin a memory that is not in force is to accept it too."""
    if len(json.dumps(f"  - {row.text}")) > MOST_BYTES:
        raise UsageError("this memory is too long to be told at every start; shorten it to pin it")
    if row.state != "active":
        row = accept(db, row)
    return row if memories.is_pinned(db, row.id) else save(db, row, "pinned")


def unpin(db: Database, row: Row) -> Row:
    return save(db, row, "unpinned") if memories.is_pinned(db, row.id) else row


def undo(db: Database, row: Row, text: str | None) -> Row:
    """Take back an acceptance or a rejection. A rejection erased the `text`, so the caller brings it."""
    history = [action for _, _, action, _, _ in memories.changes(db, row.id) if action not in memories.MARKS]
    if row.state == "rejected":
        wordings = {fingerprint for fingerprint, _ in memories.fingerprints(db, [row])}
        if text is None or Meaning(cleaned(text)).fingerprint() not in wordings:
            raise UsageError(
                "a rejected proposal has been erased, so undoing that takes the text that it had"
            )
        return save(db, replace(row, text=cleaned(text), state="proposed"), "reopened")
    if history[-2:] == ["accepted", "withdrawn"]:
        return take_back(db, row, "proposed")
    if history[-1:] != ["accepted"]:
        raise HoldoverError(
            f"memory {row.id[:8]} was not just accepted or rejected, so there is nothing to undo"
        )
    was_superseded = history[-2:-1] in (["superseded"], ["withdrawn"])
    return take_back(db, row, "superseded" if was_superseded else "proposed")


def _supersede_reversed(db: Database, row: Row) -> None:
    meaning = Meaning(row.text)
    for old in memories.active_beside(db, row):
        if gives_way(db, old, Meaning(old.text), meaning):
            supersede(db, old, row)


def gives_way(db: Database, old: Row, said: Meaning, later: Meaning) -> bool:
    """A pinned memory goes only when it is named by its id."""
    return later.reverses(said) and not memories.is_pinned(db, old.id)
