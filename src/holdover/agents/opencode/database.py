"""OpenCode's database: the 1.x tables, and those of 2.x, which win where both hold a session."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any

from holdover.agents.base import Head, Reading, Source
from holdover.agents.opencode.typed import OWN_QUESTION
from holdover.agents.sqlite import columns, is_database, open_readonly, select
from holdover.agents.values import json_list, mapping, mappings, string, text_of, unix_time

Row = dict[str, Any]
Messages = Iterator[tuple[Row, list[Row]]]  # each with its parts

# The same file holds the user's credentials.
TABLES = ("session", "message", "part", "session_v2", "session_message", "session_part")

# Rows change in place without touching their session's row, but only at the session's end.
_LAST_CHANGE = {
    "session": """SELECT max(m.time_updated,
        ifnull((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0))
        FROM message m WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1""",
    "session_v2": """SELECT time_updated FROM session_message
        WHERE session_id = s.id ORDER BY seq DESC LIMIT 1""",
}
_LAST_ROW = {
    "session": "SELECT max(rowid) FROM part WHERE session_id = s.id",
    "session_v2": "SELECT max(seq) FROM session_message WHERE session_id = s.id",
}
_MESSAGE_IDS = {
    "session": "SELECT id FROM message WHERE session_id = ? AND id NOT NULL ORDER BY time_created, id",
    "session_v2": "SELECT id FROM session_message WHERE session_id = ? AND id NOT NULL ORDER BY seq",
}


_BOOKKEEPING = ("synthetic", "system", "skill", "idle")


class Listed(Source):
    """A source with what its head needs, so that the database is not opened again for each."""

    __slots__ = ("row",)
    row: tuple[Any, ...]


def writer(path: str) -> str | None:
    """The agent whose database this is, whatever the file is called. None if it has another form."""
    if not is_database(path):
        return None
    with open_readonly(path, TABLES) as db:
        tables = _session_tables(db)
        if not tables:
            return None
        if db.execute("SELECT 1 FROM sqlite_master WHERE name GLOB 'kilo_*'").fetchone():
            return "kilo"
        # Before it had tables of its own, only its release numbers set it apart.
        may_be = "session_v2" not in tables and "version" in tables["session"]
        if may_be and db.execute("SELECT 1 FROM session WHERE version GLOB '7.*'").fetchone():
            return "kilo"
    return "opencode"


def _session_tables(db: Connection) -> dict[str, set[str]]:
    found = {table: columns(db, table) for table in ("session", "session_v2")}
    return {table: names for table, names in found.items() if {"directory", "time_updated"} <= names}


def session_ids(path: str) -> set[str]:
    with open_readonly(path, TABLES) as db:
        return {row[0] for table in _session_tables(db) for row in db.execute(f"SELECT id FROM {table}")}


def sources(path: str, condition: str = "1", *values: object) -> list[Source]:
    rows = {}
    with open_readonly(path, TABLES) as db:
        for table, names in _session_tables(db).items():
            revert, permission = (name if name in names else "NULL" for name in ("revert", "permission"))
            sql = f"""SELECT id, directory, parent_id, {permission}, time_updated, ({_LAST_CHANGE[table]}),
                ({_LAST_ROW[table]}), length(title), length({revert}) FROM {table} s WHERE {condition}"""
            rows.update({row[0]: row for row in db.execute(sql, values)})
    size = os.path.getsize(path) // max(len(rows), 1)  # a true size would take reading every row
    found: list[Source] = []
    for name, row in rows.items():
        if name and isinstance(name, str) and not name.startswith(OWN_QUESTION):
            source = Listed(path, f"{row[4]}:{row[5]}:{row[6]}:{row[7]}:{row[8]}", size, name)
            source.row = row
            found.append(source)
    return found


def head(source: Source) -> Head | None:
    if not isinstance(source, Listed):
        return next(map(head, sources(source.path, "id = ?", source.name)), None)
    return session_head(*source.row[:6])


def active_since(path: str, time: float) -> Iterator[Head]:
    return filter(None, map(head, sources(path, "time_updated >= ?", time * 1000)))


def _session(db: Connection, name: str) -> tuple[str, Row, list[str]]:
    """A session's table, its row, and the ids of its messages."""
    for table in reversed(_session_tables(db)):
        if session := next(select(db, f"SELECT * FROM {table} WHERE id = ?", name), None):
            return table, session, [found for (found,) in db.execute(_MESSAGE_IDS[table], (name,))]
    raise OSError("the session is no longer in the database")


def _proof(ids: list[str], before: int = 0) -> int:
    return zlib.crc32("".join(map(str, ids)).encode(), before)


def has_only_grown(source: Source, state: Row) -> bool:
    if not state.get("settled"):
        return False
    with open_readonly(source.path, TABLES) as db:
        table, session, ids = _session(db, source.name)
    return (
        not session.get("revert")
        and table == state["table"]
        and len(ids) > state["count"]
        and _proof(ids[: state["count"]]) == state["proof"]
    )


@contextmanager
def opened(source: Source, reading: Reading) -> Iterator[tuple[Row, Messages]]:
    """A session's row, and the messages that have not been read yet."""
    state = reading.state
    with open_readonly(source.path, TABLES) as db:
        table, session, ids = _session(db, source.name)
        new = ids[state.get("count", 0) :]
        messages = _messages if table == "session" else _messages_v2
        yield session, messages(db, new, reading)
    state.update(table=table, count=len(ids), proof=_proof(new, state.get("proof", 0)))


def _parsed(data: object, reading: Reading) -> Row:
    row = mapping(data.decode(errors="replace") if isinstance(data, bytes) else data)
    if not row and data != "{}":
        reading.skip(None, "a row whose data is not a JSON object")
    return row


def _messages(db: Connection, ids: list[str], reading: Reading) -> Messages:
    for name in ids:
        time, data = db.execute("SELECT time_created, data FROM message WHERE id = ?", (name,)).fetchone()
        if message := _parsed(data, reading):
            rows = db.execute(
                "SELECT id, data FROM part WHERE message_id = ? ORDER BY time_created, id", (name,)
            )
            parts = [{**part, "id": key} for key, data in rows if (part := _parsed(data, reading))]
            yield {"time": {"created": time}, **message, "id": name}, parts


def _messages_v2(db: Connection, ids: list[str], reading: Reading) -> Messages:
    has_parts = {"message_id", "ordinal", "data"} <= columns(db, "session_part")
    for name in ids:
        sql = "SELECT type, time_created, data FROM session_message WHERE id = ?"
        kind, time, data = db.execute(sql, (name,)).fetchone()
        sql = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal"
        parts = [_parsed(part, reading) for (part,) in db.execute(sql, (name,))] if has_parts else []
        yield _as_first(kind, {"time": {"created": time}, **_parsed(data, reading), "id": name}, parts)


def session_head(name: str, *about: object) -> Head:
    """From a session's folder, parent and permissions, and then any of its times."""
    directory, parent, permission, *times = about
    return Head(
        id=name,
        cwd=string(directory) or None,
        last=max(map(unix_time, times), default=0.0),
        parent=string(parent) or None,
        headless=_forbids_questions(permission),
    )


def _forbids_questions(permission: object) -> bool:
    """`opencode run` starts its sessions so, as nobody is there to answer."""
    rules = json_list(permission)
    return any((rule.get("permission"), rule.get("action")) == ("question", "deny") for rule in rules)


def created(message: Row) -> float:
    return unix_time(mapping(message.get("time")).get("created"))


def _as_first(kind: object, message: Row, stored_apart: list[Row]) -> tuple[Row, list[Row]]:
    """A message of OpenCode 2 and its parts, in the form of those of 1.x."""
    if kind == "user":
        return {**message, "role": "user"}, [{"type": "text", "text": message.get("text")}]
    if kind == "assistant":
        parts = [*filter(None, stored_apart), *mappings(message.get("content"))]
        return {**message, "role": "assistant"}, [_part(part, message) for part in parts]
    if kind == "compaction":
        text = message.get("summary") if message.get("status", "completed") == "completed" else ""
        finished = {"finish": "stop"} if message.get("status") != "running" else {}
        return {**message, **finished, "role": "assistant", "summary": True}, [{"type": "text", "text": text}]
    if kind == "shell":
        output = mapping(message.get("output")).get("output") or message.get("output")
        state = {
            "status": "running" if message.get("status") == "running" else "completed",
            "input": {"command": message.get("command")},
            "output": output,
            "metadata": {"exit": message.get("exit")},
        }
        part = {"type": "tool", "tool": "bash", "state": state}
        return {**message, "role": "assistant", "by_user": True}, [part]
    quiet = kind in _BOOKKEEPING or str(kind).endswith("-switched")
    return {**message, "role": "system" if quiet else kind}, []


def _part(part: Row, message: Row) -> Row:
    if part.get("type") != "tool":
        return part
    state, times = mapping(part.get("state")), mapping(part.get("time")) or mapping(message.get("time"))
    return {
        "type": "tool",
        "tool": part.get("name"),
        "state": {
            **state,
            "output": text_of(state.get("content")),
            "error": mapping(state.get("error")).get("message") or state.get("error"),
            "time": {"start": times.get("created"), "end": times.get("completed")},
        },
    }
