"""The sessions that are waiting to be read."""

from __future__ import annotations

import json
from collections.abc import Collection

from holdover.light import light_dataclass
from holdover.store.database import Database
from holdover.store.viewer import JSON_LIST, Viewer

MAX_NESTING = 20
# Conditions on a row of `sources`.
FORGOTTEN = """EXISTS (SELECT 1 FROM forgotten f
    WHERE f.id IN (sources.session, sources.parent) AND f.agent = sources.agent)"""
_UNREAD = f"pending AND NOT {FORGOTTEN}"


@light_dataclass
class Waiting:
    """A session with unread sources. `size` is their whole size in bytes."""

    agent: str
    id: str
    cwd: str | None
    last: float
    size: int
    headless: bool
    subagent: bool
    later_cwd: str | None = None  # a folder that it may have moved to


def waiting(
    db: Database,
    viewer: Viewer,
    *,
    folders: Collection[str] | None = None,
    sources: Collection[int] | None = None,
) -> list[Waiting]:
    """Newest first; all of them, or those of these folders or sources."""
    seen, values = viewer.sql_sees_folder()  # whose chat it is shows only once it is read
    sql = f"""SELECT agent, session, parent, cwd, later_cwd, last, size, headless FROM sources
        WHERE {_UNREAD} AND {seen}"""
    if folders is not None:
        sql += f" AND (cwd IN {JSON_LIST} OR later_cwd IN {JSON_LIST})"
        values += [json.dumps(list(folders))] * 2
    if sources is not None:
        sql += f" AND id IN {JSON_LIST}"
        values.append(json.dumps(list(sources)))
    found: dict[tuple[str, str], Waiting] = {}
    for agent, session, parent, cwd, later, last, size, headless in db.rows(sql, *values):
        owner, orphan = _owner(db, agent, session, parent) if parent else (session, False)
        if known := found.get((agent, owner)):
            known.last, known.size = max(known.last, last), known.size + size
            known.later_cwd = known.later_cwd or later
        else:
            found[agent, owner] = Waiting(agent, owner, cwd, last, size, bool(headless), orphan, later)
    return sorted(found.values(), key=lambda w: (-w.last, w.agent, w.id))


def size(db: Database, viewer: Viewer, most: int) -> int:
    """How many bytes are waiting, counted no further than just past `most`."""
    total = 0
    seen, values = viewer.sql_sees_folder()
    for (source,) in db.run(f"SELECT size FROM sources WHERE {_UNREAD} AND {seen}", *values):
        total += max(source, 1)
        if total > most:
            break
    return total


def forgotten_but_going_on(db: Database, since: float) -> list[tuple[str, str, str | None, float]]:
    """Each one's agent, id, folder and last activity, newest first. Only new records make one pending."""
    sql = """SELECT agent, session, cwd, last FROM forgotten CROSS JOIN sources USING (agent)
        WHERE session = forgotten.id AND pending AND last > ? AND parent IS NULL ORDER BY last DESC"""
    return db.rows(sql, since)


def _owner(db: Database, agent: str, session: str, parent: str | None) -> tuple[str, bool]:
    """The session that a subagent folds into. If its parent is unknown, it is an orphan and stands alone."""
    for _ in range(MAX_NESTING):
        if parent is None:
            return session, False
        row = db.row("SELECT parent FROM sources WHERE session = ? AND agent = ?", parent, agent)
        if row is None:
            break
        session, parent = parent, row[0]
    return session, True
