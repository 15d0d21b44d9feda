"""Queries on stored skills."""

from __future__ import annotations

import os
import time

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.store.database import Database

    Change = Literal["drafted", "added", "edited"]


class Row(Record):
    """A row of `skills`. One that was forgotten has no name, and `marks` keep it from being drafted again."""

    id: str
    name: str
    project: str | None
    chat: str | None = None
    marks: str = ""
    approved: int = 0  # the number of the version that the agents have
    updated: float = 0


class Version(Record):
    """A row of `skill_versions`. `text` is the whole SKILL.md."""

    skill: str
    number: int
    change: Change
    time: float
    description: str
    text: str
    agent: str | None = None
    session: str | None = None
    at: int | None = None
    recipe: str | None = None


def every(db: Database, *, forgotten: bool = False) -> list[Row]:
    return [
        Row(*row) for row in db.rows("SELECT * FROM skills WHERE ? OR name NOTNULL ORDER BY name", forgotten)
    ]


def named(db: Database, name: str) -> Row | None:
    row = db.row("SELECT * FROM skills WHERE name = ?", name)
    return Row(*row) if row else None


def save(db: Database, row: Row) -> None:
    row.updated = time.time()
    sql = """INSERT INTO skills VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT (id) DO UPDATE SET project = ?3, marks = ?5, approved = ?6, updated = ?7"""
    db.run(sql, *row.to_dict().values())


def versions(db: Database, row: Row) -> list[Version]:
    return [
        Version(*v) for v in db.rows("SELECT * FROM skill_versions WHERE skill = ? ORDER BY number", row.id)
    ]


def latest(db: Database, row: Row) -> Version:
    return Version(*db.row("SELECT * FROM skill_versions WHERE skill = ? ORDER BY number DESC", row.id))


def add_version(db: Database, row: Row, version: Version) -> None:
    """The version gets the next number."""
    save(db, row)
    version.number = 1 + db.value(
        "SELECT coalesce(max(number), 0) FROM skill_versions WHERE skill = ?", row.id
    )
    db.run("INSERT INTO skill_versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *version.to_dict().values())


def files(db: Database, row: Row) -> dict[str, str]:
    """By path, the digest of what was last written there."""
    return dict(db.rows("SELECT path, digest FROM skill_files WHERE skill = ? ORDER BY path", row.id))


def note_file(db: Database, row: Row, path: str, digest: str) -> None:
    db.run("INSERT OR REPLACE INTO skill_files VALUES (?, ?, ?)", path, row.id, digest)


def own_file(db: Database, name: str) -> str:
    """Holdover's own copy of the latest version, beside the store."""
    return os.path.join(os.path.dirname(db.path), "skills", name, "SKILL.md")


def bury(db: Database, row: Row) -> None:
    db.run("DELETE FROM skill_versions WHERE skill = ?", row.id)
    db.run("DELETE FROM skill_files WHERE skill = ?", row.id)
    db.run("UPDATE skills SET name = NULL, approved = 0, updated = ? WHERE id = ?", time.time(), row.id)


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
