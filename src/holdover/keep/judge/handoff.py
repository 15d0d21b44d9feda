"""Storing a model's note and its skill. The caller holds the transaction."""

from __future__ import annotations

import re
import time

from holdover.errors import UsageError
from holdover.keep.judge.answer import Item, Procedure
from holdover.keep.scope import MemoryScope
from holdover.keep.skills import document
from holdover.keep.skills.collection import Collection
from holdover.reports import Skill
from holdover.store import events, imported, notes, sessions, skills
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.skills import Version


def wants_note(db: Database, stored: Stored) -> bool:
    """A note that was written on purpose is not displaced, and one that was forgotten is not written anew."""
    arrival = imported.get(db, stored.number)
    if stored.subagent or (arrival and arrival.owner) or stored.ending == "empty":
        return False
    earlier = notes.of_session(db, stored, forgotten=True)
    if any(row.author != "model" or not row.content.parts() for row in earlier):
        return False
    return sessions.digest(db, stored).weight == "work"


def save_note(db: Database, stored: Stored, note: dict[str, list[Item]]) -> None:
    texts = {part: [each.text for each in items if _stands(db, stored, each)] for part, items in note.items()}
    if not any(texts.values()) or not wants_note(db, stored):  # the agent may have left one meanwhile
        return
    state, step = " ".join(texts["state"]), " ".join(texts["next"])
    content = notes.Content(state, texts["decided"], texts["dead_ends"], texts["open"], step)
    notes.add(db, stored, "model", content, written=stored.ended)


def skill_names(scope: MemoryScope) -> list[str]:
    """Of the skills that apply here."""
    collection = Collection(scope.db, scope.config, {})
    own = [row for row in skills.every(scope.db) if row.chat == scope.chat]
    return [row.name for row in own if row.project is None or collection.belongs(row, scope)]


def draft_skill(
    collection: Collection, scope: MemoryScope, stored: Stored, skill: Procedure, *, dry_run: bool
) -> list[Skill]:
    """It is only ever a new draft: a model changes no skill, and publishes none."""
    if not all(_stands(scope.db, stored, step) for step in skill.steps):
        return []
    try:
        name = document.checked_name(skill.name)
        row = collection.new(name, scope.project.root, scope.chat)
        text = document.inert(document.compose(row.name, skill.description, _body(skill)))
        description = document.check(row.name, text)
    except UsageError:  # no agent could load it
        return []
    if any(re.fullmatch(rf"{name}(-\d+)?", known) for known in skill_names(scope)):
        return []
    at = max(step.at for step in skill.steps)
    version = Version(row.id, -1, "drafted", time.time(), description, text, stored.agent, stored.id, at)
    if dry_run:
        return [collection.present(row, version)]
    scope.settle()
    collection.write(row, version)
    return [collection.present(row, version)]


def _body(skill: Procedure) -> str:
    lines = []
    for number, step in enumerate(skill.steps, 1):
        lines.append(f"{number}. {step.text}")
        if step.command:
            lines += ["", "   ```sh", f"   {step.command}", "   ```", ""]
    return "\n".join(lines).rstrip() + "\n\nA model drafted this from one session."


def _stands(db: Database, stored: Stored, item: Item) -> bool:
    """Its event may have been forgotten or rewound while the model was answering."""
    return any(not event.data.get("undone") for event in events.around(db, stored.number, item.at))
