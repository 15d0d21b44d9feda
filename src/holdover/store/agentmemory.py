"""What is stored only for agentmemory's API: projects' names, memories' tags, and links to commits."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass
from typing import Any

from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer


@dataclass
class CommitLink:
    """`about` is what the client said of the commit, such as its branch and message."""

    sha: str
    session: str | None
    time: float
    about: dict[str, Any]


def commit_links(db: Database, viewer: Viewer) -> list[CommitLink]:
    seen, values = viewer.sql_sees_folder()
    sql = f"SELECT sha, id, time, about FROM commit_links LEFT JOIN sessions ON number = session WHERE {seen}"
    rows = db.rows(sql, *values)
    return [CommitLink(sha, session, when, json.loads(about)) for sha, session, when, about in rows]


def link_commit(db: Database, sha: str, stored: Stored | None, about: dict[str, Any]) -> None:
    number = stored.number if stored else None
    db.run("DELETE FROM commit_links WHERE sha = ? AND session IS ?", sha, number)
    db.run("INSERT INTO commit_links VALUES (?, ?, ?, ?)", sha, number, time.time(), json.dumps(about))


def project_name(db: Database, stored: Stored) -> str | None:
    """The name that the session was recorded under, if any."""
    name: str | None = db.value("SELECT project FROM recorded WHERE session = ?", stored.number)
    return name


def tags_by_memory(db: Database) -> dict[str, dict[str, Any]]:
    return {memory: json.loads(tags) for memory, tags in db.rows("SELECT memory, tags FROM memory_tags")}


def add_tags(db: Database, memory: str, new: dict[str, Any]) -> dict[str, Any]:
    """Returns all that the memory then has."""
    tags: dict[str, Any] = json.loads(
        db.value("SELECT tags FROM memory_tags WHERE memory = ?", memory) or "{}"
    )
    tags.update(new)
    db.run("INSERT OR REPLACE INTO memory_tags VALUES (?, ?)", memory, json.dumps(tags))
    return tags
