"""Drafting skills from a session."""

from __future__ import annotations

import time
from dataclasses import replace

from holdover.agents.base import Env
from holdover.config import Config
from holdover.keep.scope import MemoryScope
from holdover.keep.skills import document
from holdover.keep.skills.collection import Collection
from holdover.keep.skills.episodes import Finder
from holdover.keep.skills.recipe import Recipe
from holdover.reports import Skill
from holdover.store import events, sessions, skills
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.skills import Row, Version

MAX_WHEN = 600  # characters
MAX_DRAFTS = 3  # from one session


def draft(db: Database, config: Config, env: Env, stored: Stored, *, dry_run: bool = False) -> list[Skill]:
    """The skills that this session adds or amends. A second run gives none."""
    scope, collection = MemoryScope.of_session(db, config, stored), Collection(db, config, env)
    found: list[Skill] = []
    for recipe in _recipes(db, stored, scope.project.root):
        with db.writing():
            if not (change := _change(collection, scope, recipe)):
                continue
            row, recipe = change  # noqa: PLW2901
            text = _text(row.name, recipe, scope)
            if collection.was_rejected(row, text):
                continue
            description = document.check(row.name, text)
            source = (stored.agent, stored.id, recipe.at)
            version = Version(row.id, -1, "drafted", time.time(), description, text, *source, recipe.dump())
            if dry_run:
                found.append(collection.present(row, version))
                continue
            scope.settle()
            collection.write(replace(row, marks=recipe.marks()), version)
        row.marks = recipe.marks()
        collection.publish_unasked(row)
        found.append(collection.present(row))
    return found


def _text(name: str, recipe: Recipe, scope: MemoryScope) -> str:
    return document.inert(document.compose(name, recipe.when[:MAX_WHEN], recipe.body(scope.project.root)))


def _recipes(db: Database, stored: Stored, root: str) -> list[Recipe]:
    """With those that resemble one another merged. A fork's copied events are its parent's to teach."""
    own = (event for event in events.every(db, stored.number) if event.time >= (stored.forked or 0))
    merged: list[Recipe] = []
    for recipe in Finder(root, sessions.short_id(db, stored)).recipes(own):
        for number, earlier in enumerate(merged):
            if recipe.resembles(earlier.marks()):
                merged[number] = earlier.amended(recipe)
                break
        else:
            merged.append(recipe)
    return merged[:MAX_DRAFTS]


def _change(collection: Collection, scope: MemoryScope, recipe: Recipe) -> tuple[Row, Recipe] | None:
    """The skill that a recipe goes into, and what that becomes. None if there is nothing to write."""
    for row in skills.every(collection.db, forgotten=True):
        if row.chat != scope.chat or not (row.project is None or collection.belongs(row, scope)):
            continue
        similar = recipe.resembles(row.marks)
        if not row.name:
            if similar:
                return None
            continue
        version = collection.current(row)
        if similar and version.recipe and not collection.is_edited(row):
            known = Recipe.load(version.recipe)
            amended = known.amended(recipe)
            return None if amended == known else (row, replace(amended, at=recipe.at))
        written = not version.recipe and all(
            word in version.text.lower() for word in map(str.lower, recipe.topic)
        )
        if similar or written:
            return None
    text = _text(recipe.name, recipe, scope)
    return collection.new(recipe.name, scope.project.root, scope.chat, text=text), recipe
