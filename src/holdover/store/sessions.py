"""Queries on stored sessions. Each one that finds sessions takes a `Viewer`, and keeps to what it sees."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from holdover.agents import PACKAGES
from holdover.digest import VERSION as DIGEST_VERSION
from holdover.digest.model import Digest
from holdover.errors import UnknownSessionError
from holdover.light import light_dataclass
from holdover.model import Ending
from holdover.store import events, search_index
from holdover.store.database import Database
from holdover.store.viewer import JSON_LIST, Condition, Viewer
from holdover.system.paths import former_root, original

SHORT_ID = 8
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


@light_dataclass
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

    id: str | None = None
    number: int | None = None
    numbers: Collection[int] | None = None
    branch: str | None = None
    folders: Collection[str] | None = None
    agent: str | None = None
    other_than: Stored | None = None
    started_after: float | None = None
    ended_after: float | None = None
    since: float | None = None  # with `before`: active at some time between the two
    before: float | None = None
    headless: bool | None = None
    unfinished: bool | None = None
    kept: bool | None = None  # whether memories have been drawn from all of it
    not_empty: bool = False
    not_colleagues: bool = False


def _sql_of(wanted: Filter) -> Condition:
    comparisons = {
        "id = ?": wanted.id,
        "number = ?": wanted.number,
        f"number IN {JSON_LIST}": None if wanted.numbers is None else json.dumps(list(wanted.numbers)),
        "branch = ?": wanted.branch and wanted.branch.encode(errors="replace").decode(),
        f"cwd IN {JSON_LIST}": None if wanted.folders is None else json.dumps(list(wanted.folders)),
        "+agent = ?": wanted.agent,
        "number != ?": wanted.other_than.number if wanted.other_than else None,
        "started > ?": wanted.started_after,
        "ended > ?": wanted.ended_after,
        "ended >= ?": wanted.since,
        "started < ?": wanted.before,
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


def _all_of(conditions: Sequence[Condition]) -> Condition:
    sql = " AND ".join(f"({each})" for each, _ in conditions)
    return sql, [value for _, values in conditions for value in values]


def _select(db: Database, *conditions: Condition, order: str = "", limit: int = 0) -> Iterator[Stored]:
    sql, values = _all_of(conditions)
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


def peers(db: Database, folders: Sequence[str | None], chat: str | None, owner: str | None) -> list[Stored]:
    """One person's sessions in one chat, or else in these folders."""
    place: Condition = (f"chat ISNULL AND cwd IN {JSON_LIST}", [json.dumps(folders)])
    if chat or not any(folders):
        place = ("chat = ?", [chat]) if chat else ("chat ISNULL AND cwd ISNULL", [])
    whose: Condition = (f"{LISTED} AND (SELECT owner FROM arrivals WHERE session = number) IS ?", [owner])
    return list(_select(db, place, whose))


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


def by_numbers(db: Database, viewer: Viewer, numbers: list[int]) -> list[Stored]:
    """Those of them that are listed, newest first."""
    chosen: Condition = (f"number IN {JSON_LIST} AND {LISTED}", [json.dumps(numbers)])
    return list(_select(db, viewer.sql_sees(), chosen, order="ended DESC, number DESC"))


def ended_before(db: Database, viewer: Viewer, moment: float) -> list[Stored]:
    """With subagents and bare copies, newest first."""
    return list(_select(db, viewer.sql_sees(), ("ended < ?", [moment]), order="ended DESC"))


def active_since(db: Database, viewer: Viewer, moment: float, agent: str | None = None) -> list[Stored]:
    """With subagents and bare copies, newest first."""
    recent: Condition = ("ended >= ? AND agent = coalesce(?, agent)", [moment, agent])
    return list(_select(db, viewer.sql_sees(), recent, order="ended DESC"))


def later_in_folder(
    db: Database, viewer: Viewer, stored: Stored, limit: int, *, latest_first: bool = False
) -> list[Stored]:
    """Those of the same folder and chat that ended after this one."""
    order = "ended DESC" if latest_first else "ended"
    return list(_select(db, viewer.sql_sees(), _later(stored, stored.ended), order=order, limit=limit))


def _later(stored: Stored, moment: float) -> Condition:
    sql = f"cwd = ? AND chat IS ? AND ended > ? AND {LISTED} AND ending != 'empty'"
    return sql, [stored.cwd, stored.chat, moment]


def latest_of_project(db: Database, viewer: Viewer, name: str, folders: list[str]) -> Stored | None:
    """The latest that ran in one of these folders, or was recorded under this project's name."""
    sql = f"{LISTED} AND (cwd IN {JSON_LIST} OR number IN (SELECT session FROM recorded WHERE project = ?))"
    found = _select(db, viewer.sql_sees(), (sql, [json.dumps(folders), name]), order=_NEWEST, limit=1)
    return next(found, None)


def naming_file(
    db: Database, viewer: Viewer, folders: list[str], root: str, names: Iterable[str]
) -> Iterator[Stored]:
    """Newest first, those whose digest names such a file: in these folders, or anywhere by its whole path."""
    endings = [json.dumps(f"/{name}", ensure_ascii=False)[1:] for name in names]
    # One quick pass for the file's own name spares most digests a slow one for each way to write its path.
    own_names = [ending.rpartition("/")[2][-100:] for ending in endings]
    globs = [f"*{name.replace('[', '?').replace('*', '?')}*" for name in own_names]
    endings += [ending.replace("/", "\\\\") for ending in endings]
    sql = f"""{LISTED} AND EXISTS (
        SELECT 1 FROM digests, json_each(?) AS sign WHERE session = number AND gist GLOB sign.value
    ) AND EXISTS (
        SELECT 1 FROM digests, json_each(?) AS ending WHERE session = number
        AND instr(gist, CASE WHEN cwd IN {JSON_LIST} THEN '' ELSE ? END || ending.value))"""
    values = [*map(json.dumps, (globs, endings, folders)), json.dumps(root, ensure_ascii=False)[1:-1]]
    return _select(db, viewer.sql_sees(), (sql, list(values)), order="ended DESC")


def newest_of_each_folder(db: Database, viewer: Viewer, each: int) -> list[Stored]:
    """So many of each folder's sessions with something in them, newest first."""
    seen, values = viewer.sql_sees()
    sql = f"""number IN (
        SELECT value FROM folders, json_each((SELECT json_group_array(number) FROM (
            SELECT number FROM sessions WHERE cwd = folders.path AND {seen} AND ending != 'empty'
            AND {LISTED} ORDER BY ended DESC LIMIT {each:d}
        ))))"""
    return list(_select(db, (sql, values), order=_NEWEST))


class Searched(NamedTuple):
    """A session's part of the search index. A search makes one for every session, so it is a tuple."""

    number: int
    passages: int
    started: float
    ended: float
    inherited: int
    has_inherited_title: bool


def searched(db: Database, viewer: Viewer, wanted: Filter) -> list[Searched]:
    """A fork's inherited events count for its origin alone, and so does a title that came with them."""
    condition, values = _all_of([viewer.sql_is_searched(), _sql_of(wanted)])
    sql = f"""
        SELECT number, max(1, passages * (events - inherited) / max(events, 1)), started, ended, inherited,
            inherited AND sessions.title IN (SELECT title FROM sessions AS o WHERE o.id = sessions.continues)
        FROM sessions CROSS JOIN search_labels ON session = number WHERE {condition}
    """
    return list(map(Searched._make, db.rows(sql, *values)))


def empty_ids(db: Database, viewer: Viewer) -> set[str]:
    return {stored.id for stored in _select(db, viewer.sql_sees(), ("ending = 'empty'", []))}


def count(db: Database, viewer: Viewer) -> int:
    seen, values = viewer.sql_sees()
    return int(db.value(f"SELECT count(*) FROM sessions WHERE {LISTED} AND {seen}", *values))


def exist(db: Database, viewer: Viewer, agent: str | None = None) -> bool:
    """Whether there is any at all, or any of this agent."""
    conditions = [viewer.sql_sees()]
    if agent is not None:
        conditions.append(("agent = ?", [agent]))
    return any(_select(db, *conditions, limit=1))


def revision(db: Database) -> tuple[int, int | None]:
    """A value that changes when a session is added or forgotten."""
    total, last = db.row("SELECT (SELECT count(*) FROM sessions), (SELECT max(number) FROM sessions)")
    return total, last


def split_id(text: str) -> tuple[str | None, str]:
    """`agent:id` as its two parts. Some agents' own ids hold colons too."""
    text = text.strip().encode(errors="replace").decode()
    agent, colon, rest = text.partition(":")
    return (agent, rest) if colon and agent in PACKAGES else (None, text)


def find(db: Database, viewer: Viewer, text: str, agent: str | None = None) -> Stored:
    """The session with this id, unique prefix of an id, or `agent:id`."""

    def starting_with(start: str, whose: str | None) -> list[Stored]:
        sql = "id BETWEEN ? AND ? AND agent = coalesce(?, agent)"
        fits: Condition = (sql, [start, start + "\U0010ffff", whose])
        return list(_select(db, viewer.sql_sees_folder(), fits, order="id", limit=6))

    named, prefix = split_id(text)
    agent = named or agent
    found = starting_with(prefix, agent) if prefix else []
    if not found and prefix != prefix.lower():
        found = starting_with(prefix.lower(), agent)
    recorder, _, rest = prefix.partition(":")
    if rest and not (found or named):  # an agent that records its own sessions may have any name
        prefix = rest
        found = starting_with(rest, recorder)
    found = [stored for stored in found if stored.id == prefix] or found
    if not found:
        whose = f" of {agent}" if agent else ""
        raise UnknownSessionError(
            f"no session{whose} has the id {text!r}; `holdover sessions --all` lists them"
        )
    if len(found) > 1:
        names = ", ".join(f"{stored.agent}:{stored.id}" for stored in found[:5])
        more = " and more" if len(found) > 5 else ""
        raise UnknownSessionError(f"the id {text!r} is ambiguous: it fits {names}{more}")
    if not viewer.sees_chat(found[0].chat):
        raise UnknownSessionError(f"session {text!r} belongs to another chat, so it is not shown here")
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
    if stored.id[length - 1 : length] in ("-", "_"):
        length += 1
    return stored.id[:length]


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


def predecessor(db: Database, viewer: Viewer, stored: Stored) -> Stored | None:
    if stored.continues and (earlier := by_id(db, viewer, stored.agent, stored.continues)):
        return earlier
    sql = "closing_plan = ? AND number != ? AND started <= ?"
    planned: Condition = (sql, [stored.opening_plan, stored.number, stored.started])
    return next(_select(db, viewer.sql_sees(), planned, order="ended DESC", limit=1), None)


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
    sql = (
        "SELECT session FROM thread_links WHERE thread = (SELECT thread FROM thread_links WHERE session = ?)"
    )
    db.run(f"INSERT OR IGNORE INTO threads_due {sql}", number)
    db.run(f"UPDATE loops SET state = 'open' WHERE state = 'closed' AND session IN ({sql})", number)
    db.run("DELETE FROM sessions WHERE number = ?", number)


def ran_in(db: Database, stored: Stored) -> str | None:
    """The folder that it really ran in, if it is filed under a checkout in place of that: see `strays`."""
    sql = """SELECT json_extract(facts, '$.tied[0]'), json_extract(facts, '$.moves.folder')
        FROM digests WHERE session = ?"""
    folder, latest = db.row(sql, stored.number) or (None, None)
    return folder if latest in (None, folder) else None


def folders_left(db: Database, stored: Stored) -> list[tuple[int, str]]:
    """For each of its moves, the first event after it, and the folder until then: see `moves`."""
    sql = "SELECT json_extract(facts, '$.moves.left') FROM digests WHERE session = ?"
    return [(at, folder) for at, folder in json.loads(db.value(sql, stored.number) or "[]")]
