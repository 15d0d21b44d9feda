"""Queries for export, import and the team store. docs/store.md describes the tables.

An item is a session, a memory or a skill. Its key is its id, or for a session `agent:id`.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from holdover.model import Kind
from holdover.store import events, memories, skills
from holdover.store.database import Database
from holdover.store.folders import Folder

OWN = ""  # stands for the user's own role in `shared_items`
FORGOTTEN = "forgotten"  # the stamp of an item without a body
WITHDRAWN = "withdrawn"  # the same, on the server, if it had gone to another project than its own
UNSURE = ""  # the stamp of one that the server may have, in any state


# The projects that are pushed


def projects(db: Database) -> set[tuple[str, str]]:
    """The name of each, with the git folder of a checkout that the user has pushed from."""
    return set(db.rows("SELECT name, repository FROM shared_projects"))


def add_project(db: Database, name: str, repository: str | None) -> None:
    db.run("INSERT OR IGNORE INTO shared_projects VALUES (?, ?)", name, repository)


def remove_project(db: Database, name: str | None) -> bool:
    """False if it was not among them."""
    return bool(db.run("DELETE FROM shared_projects WHERE name = ?", name).rowcount)


def remove_remote(db: Database) -> None:
    """What was sent stays on record: if it is forgotten later, a team store that has it must be told."""
    db.run("DELETE FROM meta WHERE name LIKE 'remote.%'")
    db.run("DELETE FROM shared_projects")
    db.run("DELETE FROM shared_items WHERE owner != ?", OWN)
    db.run("UPDATE shared_items SET stamp = ?", UNSURE)


# What the team store has


def stamps(db: Database) -> dict[tuple[str, str, str], str]:
    """By owner, kind and key, how each item stood when it was last sent or fetched."""
    rows = db.rows("SELECT owner, kind, key, stamp FROM shared_items")
    return {(owner, kind, key): stamp for owner, kind, key, stamp in rows}


def stamp(db: Database, owner: str, kind: str, key: str) -> str | None:
    sql = "SELECT stamp FROM shared_items WHERE owner = ? AND kind = ? AND key = ?"
    found: str | None = db.value(sql, owner, kind, key)
    return found


def set_stamp(db: Database, owner: str, kind: str, key: str, stamp: str) -> None:
    db.run("INSERT OR REPLACE INTO shared_items VALUES (?, ?, ?, ?)", owner, kind, key, stamp)


def erased(db: Database) -> set[tuple[str, str]]:
    """The kinds and keys of all that is forgotten here, whole or in part."""
    sql = f"""SELECT 'session', agent || ':' || id FROM forgotten
        UNION SELECT 'session', agent || ':' || id FROM erased_events JOIN sessions ON number = session
        UNION SELECT 'memory', id FROM memories WHERE NOT {memories.NOT_ERASED}
        UNION SELECT 'skill', id FROM skills WHERE name ISNULL"""
    return set(db.rows(sql))


def to_forget(db: Database) -> list[tuple[str, str]]:
    """The kinds and keys of what is forgotten here, and may still be in the team store."""
    sql = f"""SELECT kind, key FROM shared_items WHERE owner = ? AND stamp != ? AND CASE kind
        WHEN 'session' THEN key IN (SELECT agent || ':' || id FROM forgotten)
        WHEN 'memory' THEN key IN (SELECT id FROM memories WHERE NOT {memories.NOT_ERASED})
        ELSE key NOT IN (SELECT id FROM skills WHERE name NOT NULL) END"""
    return db.rows(sql, OWN, FORGOTTEN)


# What may be pushed


def sessions_to_push(db: Database) -> Iterator[tuple[str, str | None, list[object]]]:
    """Those that are this machine's to push, newest first: key, folder, and values that change with it.

    Stamps are made of those values, so another choice of them would push every session again.
    """
    sql = """SELECT agent || ':' || id, cwd, version, last_at, events, ended, facts, length(fold),
            inherited, EXISTS (SELECT 1 FROM loops WHERE loops.session = number AND state = 'dismissed'),
            (SELECT changed FROM thread_marks WHERE thread_marks.session = agent || ':' || id),
            (SELECT sum(changed) FROM notes WHERE notes.session = agent || ':' || sessions.id)
        FROM sessions JOIN digests ON digests.session = number LEFT JOIN arrivals ON arrivals.session = number
        WHERE chat IS NULL AND owner IS NULL AND NOT coalesce(pulled, 0) ORDER BY ended DESC"""
    for key, cwd, *state, marked, noted in db.rows(sql):
        yield key, cwd, [*state, *filter(None, (marked, noted))]


def marks_to_push(db: Database) -> list[tuple[str, str | None, float]]:
    """The user's pulled sessions whose marks or notes have changed here: key, folder, and when."""
    sql = """SELECT marks.session, cwd, changed FROM arrivals JOIN sessions ON number = arrivals.session
        JOIN digests ON digests.session = number
        JOIN thread_marks AS marks ON marks.session = agent || ':' || id
        WHERE pulled AND owner IS NULL AND chat IS NULL
        AND changed > coalesce(json_extract(facts, '$.marked'), 0) + 0.0001"""  # JSON may round the time
    noted = """SELECT notes.session, cwd, changed FROM arrivals JOIN sessions ON number = arrivals.session
        JOIN notes ON notes.session = agent || ':' || sessions.id
        WHERE pulled AND owner IS NULL AND chat IS NULL AND is_local"""
    return db.rows(f"SELECT session, cwd, sum(changed) FROM ({sql} UNION ALL {noted}) GROUP BY session")


def is_pulled(db: Database, key: str) -> bool:
    agent, _, session = key.partition(":")
    sql = "SELECT pulled FROM arrivals JOIN sessions ON number = session WHERE id = ? AND agent = ?"
    return bool(db.value(sql, session, agent))


def folders_left(db: Database) -> Iterator[tuple[str, str | None, list[str]]]:
    """Of each session that has moved: its key, its folder, and those that it was in before."""
    sql = """SELECT agent || ':' || id, cwd, json_extract(facts, '$.moves.left')
        FROM sessions JOIN digests ON session = number WHERE instr(facts, '"moves"')"""
    return ((key, cwd, [path for _, path in json.loads(left or "[]")]) for key, cwd, left in db.rows(sql))


def history_marks(db: Database, kind: str, key: str) -> list[tuple[object]]:
    """One for each entry of a memory's or a skill's history. Stamps are made of these very tuples."""
    if kind == "skill":
        return db.rows("SELECT time FROM skill_versions WHERE skill = ? ORDER BY time", key)
    return db.rows("SELECT id FROM memory_changes WHERE memory = ? ORDER BY id", key)


def thinned_sessions(db: Database) -> set[str]:
    """The keys of those that have had events erased."""
    sql = "SELECT agent || ':' || id FROM erased_events JOIN sessions ON number = session"
    return {key for (key,) in db.rows(sql)}


def erased_event_counts(db: Database) -> list[tuple[str, str | None, int]]:
    """The key and folder of each of this machine's sessions that has had events erased, and how many."""
    sql = """SELECT agent || ':' || id, cwd, count(*) FROM erased_events JOIN sessions ON number = session
        WHERE number NOT IN (SELECT session FROM arrivals) GROUP BY number"""
    return db.rows(sql)


# Sessions, whole


class StoredEvent(NamedTuple):
    key: int
    at: int
    kind: Kind
    time: float
    text: str
    data: str | None  # as JSON


def stored_events(db: Database, number: int) -> Iterator[StoredEvent]:
    sql = f"SELECT key, at, kind, time, text, data FROM events WHERE {events.OF_SESSION} ORDER BY id"
    return (StoredEvent(*row) for row in db.run(sql, *events.bounds(number)))


def facts(db: Database, number: int) -> dict[str, Any]:
    """What a session's transcript says of it besides its events, such as its title."""
    found: dict[str, Any] = json.loads(
        db.value("SELECT facts FROM digests WHERE session = ?", number) or "{}"
    )
    return found


def erased_keys(db: Database, number: int) -> list[int]:
    return [key for (key,) in db.rows("SELECT key FROM erased_events WHERE session = ?", number)]


def add_erased_keys(db: Database, number: int, keys: Iterable[int]) -> None:
    db.run_many("INSERT OR IGNORE INTO erased_events VALUES (?, ?)", [(number, key) for key in keys])


def forgotten_sessions(db: Database) -> list[tuple[str, str]]:
    """The agent and id of each."""
    return db.rows("SELECT agent, id FROM forgotten")


def add_forgotten_session(db: Database, agent: str, session: str) -> bool:
    """Keep a session from ever being stored. False if it was forgotten already."""
    return bool(db.run("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", agent, session).rowcount)


def set_origin(
    db: Database, number: int, continues: str | None, inherited: int, forked: float | None
) -> None:
    sql = "UPDATE sessions SET continues = ?, inherited = ?, forked = ? WHERE number = ?"
    db.run(sql, continues, inherited, forked, number)


def add_folder(db: Database, folder: Folder) -> None:
    """Another machine's. What is known of that path already stays."""
    db.run("INSERT OR IGNORE INTO folders VALUES (?, ?, ?, ?, ?, ?)", *astuple(folder))


# Memories and skills, whole


def author(db: Database, kind: str, key: str) -> str | None:
    """The colleague that a memory or a skill came from."""
    found: str | None = db.value("SELECT owner FROM authors WHERE kind = ? AND id = ?", kind, key)
    return found


def set_author(db: Database, kind: str, key: str, owner: str | None) -> None:
    """The first one stays. The user's own things have none."""
    if owner:
        db.run("INSERT OR IGNORE INTO authors VALUES (?, ?, ?)", kind, key, owner)


def memory(db: Database, key: str) -> memories.Row | None:
    return next(iter(memories.where(db, "id = ?", key)), None)


def every_memory(db: Database) -> list[memories.Row]:
    return memories.where(db, "1")


def memories_saying(db: Database, text: str) -> list[memories.Row]:
    """The active and proposed ones with just these words, outside any chat."""
    return memories.where(db, "text = ? AND chat IS NULL AND state IN ('active', 'proposed')", text)


@dataclass
class MemoryChange:
    """A row of `memory_changes`, without its memory."""

    id: str
    time: float
    action: str
    text: str
    fingerprint: str
    other: str | None


def memory_history(db: Database, memory: str) -> list[MemoryChange]:
    sql = """SELECT id, time, action, text, fingerprint, other FROM memory_changes
        WHERE memory = ? ORDER BY time, rowid"""
    return [MemoryChange(*row) for row in db.rows(sql, memory)]


def add_to_history(db: Database, memory: str, change: MemoryChange) -> bool:
    """False if the entry is known already."""
    sql = """INSERT OR IGNORE INTO memory_changes (memory, id, time, action, text, fingerprint, other)
        VALUES (?, ?, ?, ?, ?, ?, ?)"""
    return bool(db.run(sql, memory, *astuple(change)).rowcount)


def skill(db: Database, key: str) -> skills.Row | None:
    """A forgotten one too, which has no name."""
    row = db.row("SELECT * FROM skills WHERE id = ?", key)
    return skills.Row(*row) if row else None


def add_forgotten_skill(
    db: Database, key: str, project: str | None = None, chat: str | None = None, marks: str = ""
) -> None:
    """Keep a skill from ever being stored, unless it is known."""
    db.run("INSERT OR IGNORE INTO skills VALUES (?, NULL, ?, ?, ?, 0, 0)", key, project, chat, marks)


def replace_versions(db: Database, row: skills.Row, versions: Iterable[skills.Version]) -> None:
    """They are numbered anew, in this order."""
    db.run("DELETE FROM skill_versions WHERE skill = ?", row.id)
    for version in versions:
        skills.add_version(db, row, version)
