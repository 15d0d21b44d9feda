"""Questions about the table `sources`: the files and rows that agents keep their sessions in."""

from __future__ import annotations

import json

from holdover.store.database import Database


def paths_of(db: Database, agent: str, session: str) -> list[str]:
    sql = "SELECT path FROM sources WHERE session = ? AND +agent = ?"
    return [path for (path,) in db.rows(sql, session, agent)]


def folders_of(db: Database, agent: str, session: str) -> list[str | None]:
    """The folder that each of the session's sources names."""
    sql = "SELECT cwd FROM sources WHERE session = ? AND +agent = ?"
    return [cwd for (cwd,) in db.rows(sql, session, agent)]


def parent_of(db: Database, session: str) -> str | None:
    """The session that started this one as its subagent."""
    parent: str | None = db.value("SELECT parent FROM sources WHERE session = ?", session)
    return parent


def any_unreadable(db: Database, folders: list[str], *, since: float, other_than: str) -> bool:
    """Whether a session of these folders was active after `since`, and could not be read."""
    sql = """SELECT 1 FROM sources WHERE cwd IN (SELECT value FROM json_each(?)) AND error NOT NULL
        AND last > ? AND session != ? AND parent IS NULL AND NOT gone"""
    return bool(db.value(sql, json.dumps(folders), since, other_than))


def is_forgotten(db: Database, agent: str, session: str) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten WHERE id = ? AND agent = ?", session, agent))
