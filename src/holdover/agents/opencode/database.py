"""OpenCode's database: the 1.x tables, and those of 2.x, which win where both hold a session."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any

from holdover.agents.base import Head, Reading, Source
from holdover.agents.opencode.second import as_first
from holdover.agents.sqlite import columns, is_database, open_readonly, select
from holdover.agents.values import mapping
from holdover.model import Event

Row = dict[str, Any]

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


class Listed(Source):
    """A source with what its head needs, so that the database is not opened again for each."""

    __slots__ = ("row",)
    row: tuple[Any, ...]


def is_ours(path: str) -> bool:
    if not is_database(path):
        return False
    with open_readonly(path, TABLES) as db:
        return bool(_session_tables(db))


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
        if name and isinstance(name, str):
            source = Listed(path, f"{row[4]}:{row[5]}:{row[6]}:{row[7]}:{row[8]}", size, name)
            source.row = row
            found.append(source)
    return found


def head(source: Source) -> Head | None:
    from holdover.agents.opencode.reader import session_head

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


def events(source: Source, reading: Reading) -> Iterator[Event]:
    from holdover.agents.opencode.reader import Reader

    state = reading.state
    with open_readonly(source.path, TABLES) as db:
        table, session, ids = _session(db, source.name)
        reader = Reader(reading, session)
        new = ids[state.get("count", 0) :]
        messages = _messages if table == "session" else _messages_v2
        yield from reader.events(messages(db, new, reading))
    state.update(table=table, count=len(ids), proof=_proof(new, state.get("proof", 0)))


def _parsed(data: object, reading: Reading) -> Row:
    row = mapping(data.decode(errors="replace") if isinstance(data, bytes) else data)
    if not row and data != "{}":
        reading.skip(None, "a row whose data is not a JSON object")
    return row


def _messages(db: Connection, ids: list[str], reading: Reading) -> Iterator[tuple[Row, list[Row]]]:
    for name in ids:
        time, data = db.execute("SELECT time_created, data FROM message WHERE id = ?", (name,)).fetchone()
        if message := _parsed(data, reading):
            rows = db.execute(
                "SELECT id, data FROM part WHERE message_id = ? ORDER BY time_created, id", (name,)
            )
            parts = [{**part, "id": key} for key, data in rows if (part := _parsed(data, reading))]
            yield {"time": {"created": time}, **message, "id": name}, parts


def _messages_v2(db: Connection, ids: list[str], reading: Reading) -> Iterator[tuple[Row, list[Row]]]:
    has_parts = {"message_id", "ordinal", "data"} <= columns(db, "session_part")
    for name in ids:
        sql = "SELECT type, time_created, data FROM session_message WHERE id = ?"
        kind, time, data = db.execute(sql, (name,)).fetchone()
        sql = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal"
        parts = [_parsed(part, reading) for (part,) in db.execute(sql, (name,))] if has_parts else []
        yield as_first(kind, {"time": {"created": time}, **_parsed(data, reading), "id": name}, parts)
