"""Queries on stored sessions."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields

from holdover.agents import PACKAGES
from holdover.digest import VERSION as DIGEST_VERSION
from holdover.digest.model import Digest
from holdover.errors import UnknownSessionError
from holdover.model import Ending
from holdover.store import events, search_index
from holdover.store.database import Database
from holdover.store.viewer import JSON_LIST, Condition, Viewer
from holdover.system.paths import former_root, original

SHORT_ID = 8
HANDOVER_SECONDS = 60  # a session's last records can be written just after its successor's first
# Neither subagents nor copies with nothing of their own are sessions in their own right.
LISTED = "NOT subagent AND NOT (inherited AND forked IS NULL)"
_NOT_EXCLUDED = "coalesce(cwd, '') NOT IN (SELECT value FROM json_each(?))"
_NOT_COLLEAGUES = "NOT EXISTS (SELECT 1 FROM arrivals WHERE session = number AND owner NOT NULL)"
_KEPT = """EXISTS (SELECT 1 FROM kept JOIN digests USING (session)
    WHERE session = number AND ruled >= last_at)"""
_NEWEST = "ended DESC, id DESC"
# The sources of session ?1 of agent ?2, and those of its subagents at any depth.
FAMILY = """
    WITH RECURSIVE family (member) AS (
        VALUES (?1) UNION SELECT session FROM family JOIN sources ON parent = member AND +agent = ?2
    ), family_sources AS (SELECT id FROM family CROSS JOIN sources ON session = member AND +agent = ?2)
"""


@dataclass
class Stored:
    """A row of the table `sessions`."""

    number: int
    agent: str
    id: str
    title: str
    other_titles: str
    cwd: str | None
    branch: str | None
    chat: str | None
    started: float
    ended: float
    events: int
    prompts: int
    ending: Ending
    unfinished: bool
    headless: bool
    subagent: bool
    continues: str | None
    inherited: int
    forked: float | None
    opening_plan: int | None
    closing_plan: int | None


_SELECT = f"SELECT {', '.join(each.name for each in fields(Stored))} FROM sessions"


def where(db: Database, condition: str, *values: object) -> Iterator[Stored]:
    return (Stored(*row) for row in db.run(f"{_SELECT} WHERE {condition}", *values))


def newest(
    db: Database,
    folders: Collection[str] | None,
    excluded: Collection[str] = (),
    condition: str = "1",
    *values: object,
    limit: int | None = None,
) -> Iterator[Stored]:
    """The sessions of these folders, or of all, newest first."""
    if folders is not None and not folders:
        return iter(())
    scope = "1" if folders is None else "cwd IN (SELECT value FROM json_each(?))"
    scoped = [json.dumps(list(group)) for group in (folders, excluded) if group is not None]
    sql = f"{scope} AND {_NOT_EXCLUDED} AND {LISTED} AND ({condition}) ORDER BY ended DESC, id DESC LIMIT ?"
    return where(db, sql, *scoped, *values, min(limit or -1, 2**62))


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which sessions are wanted. What is left out does not matter."""

    folders: Collection[str] | None = None
    agent: str | None = None
    other_than: Stored | None = None
    started_after: float | None = None
    ended_after: float | None = None
    headless: bool | None = None
    unfinished: bool | None = None
    kept: bool | None = None  # whether memories have been drawn from all of it
    not_empty: bool = False
    not_colleagues: bool = False


def _sql_of(wanted: Filter) -> Condition:
    comparisons = {
        f"cwd IN {JSON_LIST}": None if wanted.folders is None else json.dumps(list(wanted.folders)),
        "+agent = ?": wanted.agent,
        "number != ?": wanted.other_than.number if wanted.other_than else None,
        "started > ?": wanted.started_after,
        "ended > ?": wanted.ended_after,
        "headless = ?": wanted.headless,
        f"{_KEPT} = ?": wanted.kept,
    }
    given = {sql: value for sql, value in comparisons.items() if value is not None}
    conditions = [LISTED, *given]
    if wanted.unfinished is not None:  # spelt out, so that the partial index is used
        conditions.append("unfinished" if wanted.unfinished else "NOT unfinished")
    if wanted.not_empty:
        conditions.append("ending != 'empty'")
    if wanted.not_colleagues:
        conditions.append(_NOT_COLLEAGUES)
    return " AND ".join(conditions), list(given.values())


def _select(db: Database, *conditions: Condition, order: str = "", limit: int = 0) -> Iterator[Stored]:
    sql = " AND ".join(f"({each})" for each, _ in conditions)
    values = [value for _, own in conditions for value in own]
    if order:
        sql += f" ORDER BY {order}"
    rows = db.run(f"{_SELECT} WHERE {sql} LIMIT ?", *values, min(limit or -1, 2**62))
    return (Stored(*row) for row in rows)


def listed(db: Database, viewer: Viewer, wanted: Filter, limit: int = 0) -> Iterator[Stored]:
    """The sessions in their own right, newest first."""
    return _select(db, viewer.sql_sees(), _sql_of(wanted), order=_NEWEST, limit=limit)


def offered(db: Database, viewer: Viewer, wanted: Filter, limit: int = 0) -> Iterator[Stored]:
    """Those of the `listed` that may be chosen for the viewer, who has named none."""
    return _select(db, viewer.sql_is_offered(), _sql_of(wanted), order=_NEWEST, limit=limit)


def every(db: Database, viewer: Viewer) -> Iterator[Stored]:
    """With subagents and bare copies, in the order in which they were stored."""
    return _select(db, viewer.sql_sees(), order="number")


def by_number(db: Database, viewer: Viewer, number: int) -> Stored | None:
    return next(_select(db, viewer.sql_sees(), ("number = ?", [number])), None)


def by_id(db: Database, viewer: Viewer, agent: str, session: str) -> Stored | None:
    return next(_select(db, viewer.sql_sees(), ("id = ? AND agent = ?", [session, agent])), None)


def with_id(db: Database, viewer: Viewer, session: str) -> list[Stored]:
    """Those of any agent that have this whole id."""
    return list(_select(db, viewer.sql_sees(), ("id = ?", [session])))


def forks(db: Database, viewer: Viewer, stored: Stored) -> Iterator[Stored]:
    """Those that begin with a copy of its events. One that was never `forked` holds nothing else."""
    sql = "continues = ? AND agent = ? AND inherited"
    return _select(db, viewer.sql_sees(), (sql, [stored.id, stored.agent]))


def made_in(db: Database, viewer: Viewer, folder: str) -> Iterator[Stored]:
    """All that ran in just this folder on this machine."""
    sql = "cwd = ? AND NOT EXISTS (SELECT 1 FROM arrivals WHERE session = number)"
    return _select(db, viewer.sql_sees(), (sql, [folder]))


def awaiting_reset(db: Database, viewer: Viewer, ended_after: float) -> Iterator[Stored]:
    """Those that were active since their last reset, newest first. Other machines reset their own."""
    sql = """ended > coalesce((SELECT done FROM resets WHERE session = number), 0)
        AND number NOT IN (SELECT session FROM arrivals)"""
    return _select(db, viewer.sql_sees(), _sql_of(Filter(ended_after=ended_after)), (sql, []), order=_NEWEST)


def count(db: Database, excluded: Collection[str]) -> int:
    sql = f"SELECT count(*) FROM sessions WHERE {LISTED} AND {_NOT_EXCLUDED}"
    return int(db.value(sql, json.dumps(list(excluded))))


def split_id(text: str) -> tuple[str | None, str]:
    """`agent:id` as its two parts. Some agents' own ids hold colons too."""
    text = text.strip().encode(errors="replace").decode()
    agent, colon, rest = text.partition(":")
    return (agent, rest) if colon and agent in PACKAGES else (None, text)


def find(db: Database, text: str, excluded: Collection[str] = (), agent: str | None = None) -> Stored:
    """The session with this id, unique prefix of an id, or `agent:id`."""
    named, prefix = split_id(text)
    agent = named or agent
    condition = f"id BETWEEN ? AND ? AND agent = coalesce(?, agent) AND {_NOT_EXCLUDED} ORDER BY id LIMIT 6"
    found: list[Stored] = []
    for form in dict.fromkeys((prefix, prefix.lower())) if prefix else ():
        found = found or list(
            where(db, condition, form, form + "\U0010ffff", agent, json.dumps(list(excluded)))
        )
    recorder, _, rest = prefix.partition(":")
    if rest and not (found or named):  # an agent that records its own sessions may have any name
        prefix = rest
        found = list(where(db, condition, rest, rest + "\U0010ffff", recorder, json.dumps(list(excluded))))
    found = [stored for stored in found if stored.id == prefix] or found
    if not found:
        whose = f" of {agent}" if agent else ""
        raise UnknownSessionError(
            f"no session{whose} has the id {text!r}; `holdover sessions --all` lists them"
        )
    if len(found) > 1:
        names = ", ".join(f"{stored.agent}:{stored.id}" for stored in found[:5])
        raise UnknownSessionError(
            f"the id {text!r} is ambiguous: it fits {names}{' and more' * (len(found) > 5)}"
        )
    return found[0]


def short_id(db: Database, stored: Stored) -> str:
    """The shortest prefix that no other session has, whether or not that one is read yet."""
    length = SHORT_ID
    for table, column in (("sessions", "id"), ("sources", "session")):
        sql = f"SELECT 1 FROM {table} WHERE {column} = ? AND agent != ?"
        if db.value(sql, stored.id, stored.agent):
            return f"{stored.agent}:{stored.id}"
        for nearest, side in (("max", "<"), ("min", ">")):
            other = db.value(f"SELECT {nearest}({column}) FROM {table} WHERE {column} {side} ?", stored.id)
            while other and stored.id[:length] == other[:length] and length < len(stored.id):
                length += 1
    return stored.id[: length + (stored.id[length - 1 : length] in ("-", "_"))]


def distinct_title(db: Database, stored: Stored) -> str:
    """Its title, unless other sessions open with the same words: then the first thing that is its own."""
    if not stored.other_titles:
        return stored.title
    sql = "SELECT other_titles FROM sessions WHERE title = ? AND number != ? AND NOT subagent LIMIT 30"
    twins = db.rows(sql, stored.title, stored.number)
    shared = {title for (titles,) in twins for title in titles.split("\n")}
    own = (title for title in stored.other_titles.split("\n") if title not in shared)
    return next(own, stored.title) if twins else stored.title


def source_path(db: Database, stored: Stored) -> str | None:
    """Where the agent keeps the session, if it still does."""
    sql = "SELECT path, name, gone FROM sources WHERE session = ? AND +agent = ? ORDER BY last DESC"
    paths = (path for path, name, gone in db.rows(sql, stored.id, stored.agent) if not (name and gone))
    return next(filter(os.path.exists, paths), None)


def digest(db: Database, stored: Stored) -> Digest:
    """That of a former project names no file of the one that has taken its folder."""
    found = _digest(db, stored)
    if (root := former_root(stored.cwd or "")) and not os.path.isdir(root):
        found.relocate(original(root), root)
    return found


def _digest(db: Database, stored: Stored) -> Digest:
    version, facts, text = db.row("SELECT version, facts, gist FROM digests WHERE session = ?", stored.number)
    if version.endswith(f".{DIGEST_VERSION}"):
        return Digest.load(text)
    # Written by another release, and not read again yet.
    from holdover.digest.conclude import conclude
    from holdover.digest.state import DigestState

    state = DigestState.begin(stored.cwd and original(stored.cwd))
    for event in events.every(db, stored.number):
        state.add(event)
    return conclude(state, json.loads(facts), lambda at: events.around(db, stored.number, at)[0])


def successor(db: Database, stored: Stored) -> Stored | None:
    """The session that took this one up where it ended: a fork, or the one that got its plan."""
    since = stored.ended - HANDOVER_SECONDS
    for link, value in (("continues", stored.id), ("opening_plan", stored.closing_plan)):
        if value is None:
            continue
        condition = f"""{link} = ? AND number != ? AND {LISTED} AND ending != 'empty'
            AND coalesce(forked, started) >= ? AND ended >= ?"""
        for later in where(
            db, condition + " ORDER BY ended DESC LIMIT 1", value, stored.number, since, stored.ended
        ):
            return later
    return None


def predecessor(db: Database, stored: Stored) -> Stored | None:
    if stored.continues:
        for earlier in where(db, "id = ? AND agent = ?", stored.continues, stored.agent):
            return earlier
    condition = "closing_plan = ? AND number != ? AND started <= ? ORDER BY ended DESC LIMIT 1"
    return next(where(db, condition, stored.opening_plan, stored.number, stored.started), None)


def add(db: Database, agent: str, session: str) -> int:
    """A new, empty session. Returns its number."""
    number = db.run("INSERT INTO sessions (agent, id) VALUES (?, ?)", agent, session).lastrowid
    assert number is not None
    return number


def delete_events(db: Database, number: int) -> None:
    search_index.remove(db, number)
    db.run(f"DELETE FROM events WHERE {events.OF_SESSION}", *events.bounds(number))


def delete(db: Database, number: int) -> None:
    delete_events(db, number)
    db.run("DELETE FROM sessions WHERE number = ?", number)
