"""Queries on threads, and what the user has said of them. `store.linker` derives them."""

from __future__ import annotations

import json
import time
from dataclasses import astuple, replace
from typing import Any, NamedTuple

from holdover.errors import UnknownSessionError
from holdover.lazy import pattern
from holdover.light import light_dataclass
from holdover.store import sessions
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import JSON_LIST, UNRESTRICTED, Viewer

PREFIX = "t-"
_ID = pattern(rf"(?i){PREFIX}[0-9a-f]{{10}}")
LONGEST_TITLE = 200
ALONE = ""  # in `Marks.follows`: it begins a thread


@light_dataclass
class Marks:
    """A row of `thread_marks`: what no transcript says of a session. Sessions are named as `agent:id`."""

    session: str
    changed: float = 0.0
    title: str | None = None  # of its thread
    follows: str | None = None  # by a join or a split
    briefed_on: str | None = None
    reopened: float | None = None  # its last activity, when the user said that the work is not done


def key(stored: Stored) -> str:
    return f"{stored.agent}:{stored.id}"


def marks(db: Database, session: str) -> Marks:
    row = db.row("SELECT * FROM thread_marks WHERE session = ?", session)
    return Marks(*row) if row else Marks(session)


def save_marks(db: Database, new: Marks) -> None:
    db.run("INSERT OR REPLACE INTO thread_marks VALUES (?, ?, ?, ?, ?, ?)", *astuple(new))
    agent, _, session = new.session.partition(":")
    db.run(
        "INSERT OR IGNORE INTO threads_due SELECT number FROM sessions WHERE id = ? AND agent = ?",
        session,
        agent,
    )


def mark(db: Database, session: str, **changes: Any) -> None:
    """The new marks are later than the old, even if those came from a machine whose clock is ahead."""
    old = marks(db, session)
    save_marks(db, replace(old, changed=max(time.time(), old.changed + 0.001), **changes))


def delete_marks(db: Database, session: str) -> None:
    """Those that were joined to it stay with the one that it was joined to."""
    follows = marks(db, session).follows
    db.run("DELETE FROM thread_marks WHERE session = ?", session)
    for (follower,) in db.rows("SELECT session FROM thread_marks WHERE follows = ?", session):
        mark(db, follower, follows=follows)


def marked_to_follow(db: Database, keys: list[str]) -> list[int]:
    """The linked sessions whose marks name one of these."""
    sql = """SELECT number FROM thread_marks AS marks
        CROSS JOIN sessions ON id = substr(marks.session, instr(marks.session, ':') + 1)
        JOIN thread_links AS links ON links.session = number
        WHERE marks.follows IN (SELECT value FROM json_each(?1))
        OR briefed_on IN (SELECT value FROM json_each(?1))"""
    return [number for (number,) in db.rows(sql, json.dumps(keys))]


def note_change(db: Database, number: int) -> None:
    """What was drawn from the session is dropped at once, since some of it may have been forgotten."""
    db.run("INSERT OR IGNORE INTO threads_due VALUES (?)", number)
    db.run("UPDATE thread_links SET lasting = '{}', cues = '' WHERE session = ?", number)
    db.run("DELETE FROM thread_anchors WHERE session = ?", number)


def any_due(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM threads_due LIMIT 1"))


def id_of(db: Database, stored: Stored) -> str:
    """Empty only until the session has been linked."""
    return str(db.value("SELECT thread FROM thread_links WHERE session = ?", stored.number) or "")


def weight(db: Database, stored: Stored) -> str:
    return str(db.value("SELECT weight FROM thread_links WHERE session = ?", stored.number) or "work")


def members(db: Database, viewer: Viewer, stored: Stored) -> list[Stored]:
    """The sessions of this one's thread that the viewer sees, and this one, by their last activity."""
    numbers = [n for (n,) in db.rows("SELECT session FROM thread_links WHERE thread = ?", id_of(db, stored))]
    others = sessions.by_numbers(db, viewer, [number for number in numbers if number != stored.number])
    return sorted([stored, *others], key=lambda each: (each.ended, each.started, each.number))


def head(db: Database, viewer: Viewer, stored: Stored) -> Stored:
    """Where this session's thread stands: its latest session that did work, or else this one."""
    sql = """SELECT session FROM thread_links JOIN sessions ON number = session
        WHERE thread = ? AND weight = 'work' ORDER BY ended DESC, started DESC, number DESC"""
    for (number,) in db.rows(sql, id_of(db, stored)):
        if number == stored.number:
            break
        later = sessions.by_number(db, viewer, number)
        if later and later.id not in viewer.own_sessions and not (later.inherited and later.forked is None):
            return later
    return stored


def is_head(db: Database, stored: Stored) -> bool:
    """Work that went on is no longer this session's, even where it went on out of the viewer's sight."""
    return head(db, UNRESTRICTED, stored).number == stored.number


def find(db: Database, viewer: Viewer, text: str) -> Stored:
    """A session of the thread with this id, or with this session. An id that it had before still counts."""
    name = text.strip().lower().encode(errors="replace").decode()
    if not is_id(name):
        return sessions.find(db, viewer, text)
    sql = "SELECT session FROM thread_links WHERE thread = (SELECT thread FROM thread_links WHERE name = ?)"
    if found := sessions.by_numbers(db, viewer, [number for (number,) in db.rows(sql, name)]):
        return found[0]
    raise UnknownSessionError(f"no thread has the id {text!r}; `holdover threads --all` lists them")


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def given_title(db: Database, thread: list[Stored]) -> str | None:
    """The latest. One on the user's own session outranks any on a colleague's."""
    sql = f"""SELECT marks.title FROM sessions
        JOIN thread_marks AS marks ON marks.session = agent || ':' || id
        LEFT JOIN arrivals ON arrivals.session = number
        WHERE number IN {JSON_LIST} AND marks.title NOT NULL ORDER BY owner NOT NULL, changed DESC"""
    title: str | None = db.value(sql, json.dumps([stored.number for stored in thread]))
    return title


class Drawn(NamedTuple):
    """What is kept of a session for its thread. `lasting` is JSON."""

    weight: str
    lasting: str


def drawn(db: Database, thread: list[Stored]) -> dict[int, Drawn]:
    sql = f"SELECT session, weight, lasting FROM thread_links WHERE session IN {JSON_LIST}"
    return {
        number: Drawn(*row) for number, *row in db.rows(sql, json.dumps([each.number for each in thread]))
    }


def cues(db: Database, number: int) -> tuple[str, str] | None:
    """Its thread, and its cues as JSON."""
    row = db.row("SELECT thread, cues FROM thread_links WHERE session = ? AND cues != ''", number)
    return (row[0], row[1]) if row else None


def holding(db: Database, anchors: list[str], most: int) -> list[int]:
    """The sessions that have one of these anchors: for each, the last that were stored."""
    sql = "SELECT session FROM thread_anchors WHERE anchor = ? ORDER BY session DESC LIMIT ?"
    return [number for anchor in anchors for (number,) in db.rows(sql, anchor, most)]
