"""Queries on stored skills."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from dataclasses import astuple

from holdover.light import light_dataclass
from holdover.model import SkillChange
from holdover.store.database import Database
from holdover.store.viewer import Viewer


@light_dataclass
class Row:
    """A row of `skills`. One that was forgotten has no name, and `marks` keep it from being drafted again."""

    id: str
    name: str
    project: str | None
    chat: str | None = None
    marks: str = ""
    approved: int = 0  # the number of the version that the agents have
    updated: float = 0


@light_dataclass
class Version:
    """A row of `skill_versions`. `text` is the whole SKILL.md."""

    skill: str
    number: int
    change: SkillChange
    time: float
    description: str
    text: str
    agent: str | None = None
    session: str | None = None
    at: int | None = None
    recipe: str | None = None


_REJECTED = "rejected amendments of "  # in `meta`, with a skill's id
_VERSION = "skill, number, change, time, description, text, agent, session, at, recipe"


def every(db: Database, *, forgotten: bool = False) -> list[Row]:
    return [
        Row(*row) for row in db.rows("SELECT * FROM skills WHERE ? OR name NOTNULL ORDER BY name", forgotten)
    ]


def listed(db: Database, viewer: Viewer) -> list[Row]:
    seen, values = viewer.sql_sees("project")
    sql = f"SELECT * FROM skills WHERE name NOTNULL AND {seen} ORDER BY name"
    return [Row(*row) for row in db.rows(sql, *values)]


def page(db: Database, viewer: Viewer, skip: int, limit: int) -> list[Row]:
    """The drafts first, and among equals the last to have changed."""
    seen, values = viewer.sql_sees("project")
    sql = f"""SELECT * FROM skills WHERE name NOTNULL AND {seen}
        ORDER BY approved > 0, updated DESC LIMIT ? OFFSET ?"""
    return [Row(*row) for row in db.rows(sql, *values, limit, skip)]


def any_stored(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM skill_versions LIMIT 1"))


def get(db: Database, skill: str) -> Row | None:
    """By its id, even if it is forgotten."""
    row = db.row("SELECT * FROM skills WHERE id = ?", skill)
    return Row(*row) if row else None


def named(db: Database, name: str) -> Row | None:
    row = db.row("SELECT * FROM skills WHERE name = ?", name)
    return Row(*row) if row else None


def save(db: Database, row: Row) -> None:
    row.updated = time.time()
    sql = """INSERT INTO skills VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT (id) DO UPDATE SET project = ?3, marks = ?5, approved = ?6, updated = ?7"""
    db.run(sql, *astuple(row))


def versions(db: Database, row: Row) -> list[Version]:
    sql = f"SELECT {_VERSION} FROM skill_versions WHERE skill = ? ORDER BY number"
    return [Version(*found) for found in db.rows(sql, row.id)]


def latest(db: Database, row: Row) -> Version:
    sql = f"SELECT {_VERSION} FROM skill_versions WHERE skill = ? ORDER BY number DESC"
    return Version(*db.row(sql, row.id))


def add_version(db: Database, row: Row, version: Version) -> None:
    """The version gets the next number."""
    save(db, row)
    version.number = 1 + db.value(
        "SELECT coalesce(max(number), 0) FROM skill_versions WHERE skill = ?", row.id
    )
    sql = f"INSERT INTO skill_versions ({_VERSION}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    db.run(sql, *astuple(version))


def drop_amendments(db: Database, row: Row) -> None:
    db.run("DELETE FROM skill_versions WHERE skill = ? AND number > ?", row.id, row.approved)
    save(db, row)


def rejected(db: Database, row: Row) -> set[str]:
    """The digests of the amendments that the user has rejected."""
    return set(json.loads(db.meta(_REJECTED + row.id) or "[]"))


def set_rejected(db: Database, row: Row, digests: set[str]) -> None:
    db.set_meta(_REJECTED + row.id, json.dumps(sorted(digests)))


def rewrite_version(db: Database, version: Version) -> None:
    sql = """UPDATE skill_versions SET description = ?, text = ?, recipe = ?, body_key = NULL
        WHERE skill = ? AND number = ?"""
    db.run(sql, version.description, version.text, version.recipe, version.skill, version.number)
    # A team store that has the old text is to be looked at again by the next push.
    sql = """UPDATE shared_items SET stamp = ''
        WHERE owner = '' AND kind = 'skill' AND key = ? AND stamp != 'forgotten'"""
    db.run(sql, version.skill)


def alike(db: Database, name: str, text: str, keys: Callable[[str, str], tuple[str, str]]) -> list[Row]:
    """Those that have had one of the two `keys` of this name and text, or have the name with a number."""
    sql = """SELECT skill, number, name, text FROM skill_versions JOIN skills ON id = skill
        WHERE body_key IS NULL AND name NOTNULL"""
    for skill, number, *known in db.rows(sql):
        sql = "UPDATE skill_versions SET name_key = ?, body_key = ? WHERE skill = ? AND number = ?"
        db.run(sql, *keys(*known), skill, number)
    sql = """SELECT * FROM skills WHERE id IN (
        SELECT skill FROM skill_versions WHERE name_key = ?1 OR body_key = ?2
        UNION SELECT id FROM skills WHERE name >= ?3 || '-0' AND name < ?3 || '-:')"""
    found = (Row(*row) for row in db.rows(sql, *keys(name, text), name))
    return sorted((row for row in found if row.name), key=lambda row: row.name)


def files(db: Database, row: Row) -> dict[str, str]:
    """By path, the digest of what was last written there."""
    return dict(db.rows("SELECT path, digest FROM skill_files WHERE skill = ? ORDER BY path", row.id))


def copies(db: Database, row: Row) -> dict[str, str]:
    """The `files` that were published."""
    own = own_file(db, row.name)
    return {path: digest for path, digest in files(db, row).items() if path != own}


def drop_file(db: Database, path: str) -> None:
    db.run("DELETE FROM skill_files WHERE path = ?", path)


def note_file(db: Database, row: Row, path: str, digest: str) -> None:
    db.run("INSERT OR REPLACE INTO skill_files VALUES (?, ?, ?)", path, row.id, digest)


def own_file(db: Database, name: str) -> str:
    """Holdover's own copy of the latest version, beside the store."""
    return os.path.join(os.path.dirname(db.path), "skills", name, "SKILL.md")


def bury(db: Database, row: Row) -> None:
    db.run("DELETE FROM skill_versions WHERE skill = ?", row.id)
    db.run("DELETE FROM skill_files WHERE skill = ?", row.id)
    db.run("UPDATE skills SET name = NULL, approved = 0, updated = ? WHERE id = ?", time.time(), row.id)


def unbury(db: Database, row: Row) -> bool:
    """Give a forgotten skill its name back, unless that is taken or a team store has forgotten it too."""
    sql = """UPDATE OR IGNORE skills SET name = ?2 WHERE id = ?1 AND name IS NULL AND NOT EXISTS (
        SELECT 1 FROM shared_items WHERE kind = 'skill' AND key = ?1 AND stamp = 'forgotten')"""
    return bool(db.run(sql, row.id, row.name).rowcount)


def forget_session(db: Database, agent: str, session: str) -> None:
    """Erase what was drafted from a session and never approved, with the later versions that build on it."""
    sql = """SELECT id, name, min(number) FROM skills JOIN skill_versions ON skill = id
        WHERE agent = ? AND session = ? AND number > approved GROUP BY id"""
    for skill, name, first in db.rows(sql, agent, session):
        db.run("DELETE FROM skill_versions WHERE skill = ? AND number >= ?", skill, first)
        if first == 1:
            db.run("DELETE FROM skills WHERE id = ?", skill)
        path = own_file(db, name)  # written again from the version that remains, when it is next read
        if os.path.isfile(path):
            os.unlink(path)
            if not os.listdir(os.path.dirname(path)):
                os.rmdir(os.path.dirname(path))
