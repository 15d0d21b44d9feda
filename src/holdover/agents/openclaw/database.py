"""Sessions in an agent's database, which also holds its credentials.

`/new` and `/reset` keep OpenClaw's session id and append a `reset` event. Each stretch between two of these
is a session of ours: the first has OpenClaw's id, the next `<id>.2`, and so on.

A session's key tells whose it is: `agent:main:main`, `agent:main:telegram:group:42`, `agent:main:cron:daily`.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Iterator
from itertools import pairwise
from sqlite3 import Connection
from typing import Any

from holdover.agents import jsonl, sqlite
from holdover.agents.base import Env, Head, Source
from holdover.agents.openclaw import databases
from holdover.agents.pi import transcript
from holdover.agents.values import mapping, string, unix_time
from holdover.system.processes import files_held_by

Row = dict[str, Any]

_OWNERS = ("main", "explicit", "dashboard", "cron", "subagent")
_SCRIPTED = ("explicit", "cron", "hook")  # `explicit` is from `openclaw agent --session-id`


_TABLES = ("session_nodes", "session_windows", "transcript_events", "transcript_event_identities")
_END = 2**62
_EVENT_SIZE = 2000  # bytes, roughly


def _steps(key: str) -> list[str]:
    steps = key.split(":")
    return steps[2:] if steps[0] == "agent" and len(steps) > 2 else steps


def chat(key: str) -> str | None:
    """None for the owner's own sessions. A kind of key that is not known may be anyone's."""
    steps = _steps(key)
    return None if len(steps) == 1 or steps[0] in _OWNERS else key


def is_headless(key: str) -> bool:
    return _steps(key)[0] in _SCRIPTED


def is_subagent(key: str) -> bool:
    return _steps(key)[0] == "subagent"


def open_store(path: str) -> sqlite.Snapshot:
    return sqlite.open_readonly(path, _TABLES)


def _id(window: str, number: int) -> str:
    return f"{window}.{number}" if number > 1 else window


def _resets(db: Connection, window: str) -> list[int]:
    if sqlite.columns(db, "transcript_event_identities") >= {"event_type", "seq"}:
        sql = "SELECT seq FROM transcript_event_identities WHERE session_id = ? AND event_type = 'reset'"
    else:
        sql = """SELECT seq FROM transcript_events WHERE session_id = ? AND instr(event_json, '"reset"')
            AND CASE WHEN json_valid(event_json) THEN json_extract(event_json, '$.type') END = 'reset'"""
    return sorted(seq for (seq,) in db.execute(sql, (window,)))


def _one(db: Connection, table: str, condition: str, *values: object) -> Row:
    return next(sqlite.select(db, f"SELECT * FROM {table} WHERE {condition} LIMIT 1", *values), {})


class Stretch:
    """The events of one source: those of `window` after `start` and before `end`."""

    def __init__(self, db: Connection, source: Source) -> None:
        number, _, self.window = source.name.partition(":")
        edges = [-1, *_resets(db, self.window), _END][int(number) - 1 :]
        self.start, self.end = edges[:2] if len(edges) > 1 else (_END, _END)
        self.db = db
        self.id = _id(self.window, int(number))
        self.is_latest = self.end == _END
        self.about = _one(db, "session_windows", "session_id = ?", self.window)
        self.key = string(self.about.get("session_key"))
        packed = sqlite.or_null(db, "transcript_events", "event_zstd")
        self._select = f"""SELECT seq, CAST(event_json AS BLOB), {packed} FROM transcript_events
            WHERE session_id = ? AND seq > ? AND seq < ? ORDER BY seq"""

    def rows(self, after: int, before: int) -> Iterator[tuple[int, bytes | None, bytes | None]]:
        return self.db.execute(self._select, (self.window, after, before))

    def entries(self, after: int, skip: Callable[[int, str], None] | None = None) -> transcript.Entries:
        for seq, plain, packed in self.rows(after, self.end):
            try:
                if row := _parse(plain, packed):
                    yield seq, row
            except ValueError as error:
                if skip:
                    skip(seq, str(error))

    def label(self) -> str:
        node = _one(self.db, "session_nodes", "current_session_id = ?", self.window)
        return string(node.get("label") or mapping(node.get("entry_json")).get("label"))

    def last(self) -> Row:
        condition = "session_id = ? AND seq > ? AND seq < ? ORDER BY seq DESC"
        return _one(self.db, "transcript_events", condition, self.window, self.start, self.end)

    def proof(self, seq: int) -> list[int]:
        """Changes if the events up to `seq` are cut back or renumbered."""
        sql = "SELECT count(*) FROM transcript_events WHERE session_id = ? AND seq <= ?"
        count = self.db.execute(sql, (self.window, seq)).fetchone()[0]
        return [self.start, count, *(zlib.crc32(a or b or b"") for _, a, b in self.rows(seq - 1, seq + 1))]


def _parse(plain: bytes | None, packed: bytes | None) -> Row | None:
    if plain is None:
        from holdover.agents.compressed import decompress  # late: a hook seldom needs Zstandard

        plain = decompress(packed or b"", jsonl.MAX_RECORD)
    if len(plain) > jsonl.MAX_RECORD:
        raise jsonl.Unreadable("longer than 64 MiB")
    return jsonl.parse(plain)


def _holds_sessions(db: Connection) -> bool:
    return bool(sqlite.columns(db, "session_windows") and sqlite.columns(db, "transcript_events"))


def is_store(path: str) -> bool:
    if not sqlite.is_database(path):
        return False
    with open_store(path) as db:
        return _holds_sessions(db)


def sources(path: str) -> list[Source]:
    found = []
    with open_store(path) as db:
        sql = """SELECT w.session_id, seq, e.created_at FROM session_windows w CROSS JOIN transcript_events e
            ON e.session_id = w.session_id
            AND seq = (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)"""
        for window, last, written in db.execute(sql).fetchall() if _holds_sessions(db) else ():
            edges = [-1, *_resets(db, window), last + 1]
            for number, (start, end) in enumerate(pairwise(edges), 1):
                if end > start + 1:
                    stamp = f"{start}:{end}:{written if end > last else ''}"
                    found.append(Source(path, stamp, (end - start) * _EVENT_SIZE, f"{number}:{window}"))
    return found


def head(source: Source) -> Head | None:
    with open_store(source.path) as db:
        stretch = Stretch(db, source)
        if not (last := stretch.last()):
            return None
        _, first = next(iter(stretch.entries(-1)), (0, {}))
        return Head(
            id=stretch.id,
            cwd=string(first.get("cwd")) or None,
            last=unix_time(last["created_at"]),
            parent=_parent(db, stretch) if is_subagent(stretch.key) else None,
            headless=is_headless(stretch.key),
        )


def _parent(db: Connection, child: Stretch) -> str:
    """The session that the spawning chat was in when the subagent began."""
    began = child.about.get("created_at")
    key = child.about.get("spawned_by") or child.about.get("parent_session_key")
    parent = _one(
        db, "session_windows", "session_key = ? AND created_at <= ? ORDER BY created_at DESC", key, began
    )
    if not parent:
        return "unknown"
    window = parent["session_id"]
    condition = "session_id = ? AND seq = ? AND created_at <= ?"
    earlier = [
        seq for seq in _resets(db, window) if _one(db, "transcript_events", condition, window, seq, began)
    ]
    return _id(window, len(earlier) + 1)


def can_continue(source: Source, state: Row) -> bool:
    with open_store(source.path) as db:
        stretch = Stretch(db, source)
        return stretch.proof(state["seq"]) == state["proof"] and transcript.goes_straight_on(
            stretch.entries(state["seq"]), state
        )


def session_keys(path: str) -> dict[str, str]:
    """By session id."""
    with open_store(path) as db:
        if not _holds_sessions(db):
            return {}
        return dict(db.execute("SELECT session_id, session_key FROM session_windows"))


def current_id(env: Env, session_id: str) -> str:
    """Our id for what OpenClaw calls `session_id` now: it keeps its id across `/new`, and we do not."""
    return next(filter(None, sqlite.ask_each(databases(env), _current_id_in, session_id)), session_id)


def id_before_reset(ours: str) -> str:
    """Our id for the session that `/new` ended to begin this one. Empty if there is none."""
    window, _, number = ours.rpartition(".")
    return _id(window, int(number) - 1) if window and number.isdecimal() else ""


def _current_id_in(path: str, window: str) -> str | None:
    with open_store(path) as db:
        if _holds_sessions(db) and _one(db, "session_windows", "session_id = ?", window):
            return _id(window, len(_resets(db, window)) + 1)
    return None


def running(path: str) -> list[str]:
    """The sessions in the middle of a turn. That status survives a kill, so the file must be open too."""
    with open_store(path) as db:
        if "status" not in sqlite.columns(db, "session_windows"):
            return []
        rows = db.execute("SELECT session_id FROM session_windows WHERE status = 'running'").fetchall()
        ids = [_id(window, len(_resets(db, window)) + 1) for (window,) in rows]
    if not ids:
        return []
    return ids if os.path.realpath(path) in files_held_by("openclaw") else []
