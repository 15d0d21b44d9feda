"""Joining another machine's memory or skill with the one here. Each returns whether anything has changed."""

import hashlib
import re
import time
from collections.abc import Iterable
from dataclasses import replace

from holdover.keep import editing
from holdover.keep.meaning import Meaning
from holdover.keep.skills import document, files
from holdover.keep.skills.collection import Collection
from holdover.store import folders, imported, memories, recorded, sharing, skills
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.memories import ERASED, Row
from holdover.store.sharing import author
from holdover.team import portable


def derived_id(*parts: object) -> str:
    """An id that every machine arrives at by itself."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32]


def own_memory(db: Database, new: portable.Memory, project: str | None) -> bool:
    """The histories are joined, and the later change decides what the memory says."""
    old = sharing.memory(db, new.id)
    if old and (old.state in ERASED or new.state in ERASED):
        return False
    ours = [(change.action, change.time, change.id) for change in sharing.memory_history(db, new.id)]
    if not old:
        memories.write(db, _row(new, project))
        sharing.set_author(db, "memory", new.id, new.owner)
    elif _last_word((c.action, c.time, c.id) for c in new.history) > _last_word(ours):
        memories.write(db, replace(_row(new, old.project), chat=old.chat))
    return bool(_add_changes(db, new, new.history)) or not old


def _last_word(changes: Iterable[tuple[str, float, str]]) -> tuple[bool, float, str]:
    """What was only proposed counts for less than anything that the user did."""
    deciding = (change for change in changes if change[0] not in memories.MARKS)
    return max(((action != "proposed", at, key) for action, at, key in deciding), default=(False, 0, ""))


def colleagues_memory(db: Database, new: portable.Memory, project: str | None, colleague: str) -> bool:
    """It is only ever proposed. So is their edit of a memory that is active here."""
    old = sharing.memory(db, new.id)
    if old and (old.state in ERASED or old.project is None or old.chat):
        return False
    undecided = old and old.state == "proposed" and author(db, "memory", new.id) == colleague
    if old and undecided and new.state == "superseded":
        editing.save(db, replace(old, state="superseded"), "superseded")
        return True
    known = {change.text for change in sharing.memory_history(db, new.id)}
    row = replace(_row(new, old.project if old else project), state="proposed")
    if new.state != "active" or (not old and _has_twin(db, row)):
        return False
    is_news = row.text != old.text if old and undecided else row.text not in known
    if is_news:
        _propose(db, new, row, None if undecided else old, colleague)
    wordings = {scrub(change.text): change.time for change in reversed(new.history)}
    wordings.setdefault(row.text, new.stated)
    unseen = [_proposal(new.id, at, text) for text, at in wordings.items() if text not in known]
    return bool(_add_changes(db, new, unseen)) or is_news


def _propose(db: Database, new: portable.Memory, row: Row, settled: Row | None, colleague: str) -> None:
    """In the memory's own place, or beside one that is `settled` here."""
    if not settled:
        # Accepting it supersedes what it replaces, which must then be the same colleague's.
        theirs = author(db, "memory", row.replaces or "") == colleague
        memories.write(db, row if theirs else replace(row, replaces=None))
        sharing.set_author(db, "memory", new.id, new.owner or colleague)
    elif not sharing.memory(db, edit := derived_id(new.id, row.text)):
        memories.write(db, replace(row, id=edit, replaces=settled.id))
        sharing.set_author(db, "memory", edit, colleague)
        _add_changes(db, new.model_copy(update={"id": edit}), [_proposal(edit, new.stated, row.text)])


def proposed_edits(db: Database, memory: str, colleague: str) -> list[Row]:
    """The memories that a colleague's edits of this one have become here."""
    edits = {derived_id(memory, change.text) for change in sharing.memory_history(db, memory)}
    theirs = (sharing.memory(db, edit) for edit in edits if author(db, "memory", edit) == colleague)
    return [row for row in theirs if row and row.state not in ERASED]


def _has_twin(db: Database, row: Row) -> bool:
    """Whether the same words apply in the same repository already."""
    ours = folders.get(db, row.project)
    for twin in sharing.memories_saying(db, row.text):
        theirs = folders.get(db, twin.project)
        if not twin.project or (ours and theirs and imported.same_repository(ours, theirs)):
            return True
    return False


def _proposal(memory: str, at: float, text: str) -> portable.Change:
    return portable.Change.model_construct(
        id=derived_id("proposed", memory, text), time=at, action="proposed", text=text
    )


def _row(new: portable.Memory, project: str | None) -> Row:
    text = "" if new.state in ERASED else scrub(new.text)
    stated = min(new.stated, time.time())  # a clock that was ahead must not put it beyond correction
    return Row(new.id, text, new.kind, new.state, project, new.chat, stated, *_source(new), new.replaces)


def _source(new: portable.Memory | portable.Version) -> tuple[str | None, str | None, int | None]:
    return (new.source.agent, new.source.session, new.source.at) if new.source else (None, None, None)


def _add_changes(db: Database, memory: portable.Memory, changes: list[portable.Change]) -> int:
    added = 0
    for change in changes:
        text = "" if memory.state in ERASED else scrub(change.text)
        fingerprint = Meaning(text).fingerprint() if text else change.fingerprint
        entry = sharing.MemoryChange(change.id, change.time, change.action, text, fingerprint, change.other)
        added += sharing.add_to_history(db, memory.id, entry)
    return added


def skill(collection: Collection, new: portable.Skill, project: str | None, colleague: str | None) -> bool:
    """The versions are joined in the order of their times. None is published until it is approved here."""
    db = collection.db
    row = sharing.skill(db, new.id)
    if row and not (row.name and new.name and colleague in (None, author(db, "skill", new.id))):
        return False
    if not new.name:
        sharing.add_forgotten_skill(db, new.id, project, new.chat, scrub(new.marks))
        return True
    if row:
        collection.current(row)  # an edit by hand becomes a version before the file is replaced
    ours = skills.versions(db, row) if row else []
    times = {version.time for version in ours}
    news = [v for v in new.versions if v.time not in times and not _is_withdrawn(db, v)]
    if row:
        news = [
            v for v in news if not collection.was_rejected(row, _named(document.cleaned(v.text), row.name))
        ]
    if not news:
        return False
    if not row:
        latest = _named(document.cleaned(sorted(news, key=lambda v: v.time)[-1].text), new.name)
        row = collection.new(new.name, project, new.chat, text=latest)
        row = replace(row, id=new.id, marks=scrub(new.marks))
        sharing.set_author(db, "skill", new.id, colleague or new.owner)
    for version in news:
        text = _named(document.cleaned(version.text), row.name)
        about = (version.change, version.time, scrub(version.description), text, *_source(version))
        ours.append(skills.Version(row.id, -1, *about))
    ours.sort(key=lambda version: version.time)
    row.approved = next((place for place, v in enumerate(ours, 1) if v.number == row.approved), 0)
    sharing.replace_versions(db, row, ours)
    path = skills.own_file(db, row.name)
    skills.note_file(db, row, path, files.write(path, ours[-1].text))
    return True


def _is_withdrawn(db: Database, version: portable.Version) -> bool:
    """A draft goes with the session that it was drawn from."""
    source = version.source
    return bool(source and not version.approved and recorded.is_forgotten(db, source.agent, source.session))


def _named(text: str, name: str) -> str:
    """The skill may have got another name here, if its own was taken."""
    if document.split(text)[0].get("name", name) == name:
        return text
    return re.sub(r"(?m)^name:.*$", f'name: "{name}"', text, count=1)
