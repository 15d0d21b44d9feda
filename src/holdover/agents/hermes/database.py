"""Hermes' `state.db`: its conversations, and the messages of each."""

from __future__ import annotations

from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any
from zlib import crc32

from holdover.agents.base import Head, Reading, Source
from holdover.agents.hermes.compression import split
from holdover.agents.hermes.conversation import Conversation, continues
from holdover.agents.sqlite import columns, is_database, open_readonly, or_null, select
from holdover.model import Event

Row = dict[str, Any]

TABLES = ("sessions", "messages")
MESSAGE_SIZE = 2000  # bytes; a true size would take reading every row
HEADS_AT_ONCE = 32
_LINEAGE = ("id", "parent_session_id", "end_reason", "source", "model_config", "started_at", "ended_at")
_STAMPED = ("message_count", "rewind_count", "title", "end_reason", "cwd", "git_branch", "session_key")
_READ = ("id", "role", "content", "tool_calls", "tool_call_id", "timestamp", "finish_reason", "observed")


class Listed(Source):
    """A source that knows its neighbours, so that a first sync does not open the database for each head."""

    __slots__ = ("heads", "names")
    names: list[str]
    heads: dict[str, Head | None]


def is_ours(path: str) -> bool:
    if not is_database(path):
        return False
    with open_readonly(path, TABLES) as db:
        return _has_tables(db)


def _has_tables(db: Connection) -> bool:
    return {"source", "started_at", "parent_session_id"} <= columns(db, "sessions") and (
        {"session_id", "tool_calls", "timestamp"} <= columns(db, "messages")
    )


def sources(path: str) -> list[Source]:
    with open_readonly(path, TABLES) as db:
        if not _has_tables(db):
            return []
        last = "SELECT id FROM messages WHERE session_id = s.id ORDER BY timestamp DESC LIMIT 1"
        sql = f"SELECT id, ({last}), {or_null(db, 'sessions', *_STAMPED)} FROM sessions s"
        rows = {row[0]: row for row in db.execute(sql) if row[0] and isinstance(row[0], str)}
        parents = _continued(db, [name for name, row in rows.items() if row[5] == "compression"])
    chains: dict[str, list[tuple[Any, ...]]] = {}
    for name, row in rows.items():
        seen = {name}
        while name in parents and parents[name] not in seen:
            seen.add(name := parents[name])
        chains.setdefault(name, []).append(row)
    found: list[Source] = []
    names = sorted(chains)
    heads: dict[str, Head | None] = {}
    for name, chain in chains.items():
        count = sum(row[2] for row in chain if isinstance(row[2], int))
        source = Listed(path, str(crc32(ascii(chain).encode())), count * MESSAGE_SIZE, name)
        source.names, source.heads = names, heads
        found.append(source)
    return found


def _continued(db: Connection, compressed: list[str]) -> dict[str, str]:
    """The sessions that continue one of these, each with the one that it continues."""
    sql = f"SELECT {or_null(db, 'sessions', *_LINEAGE)} FROM sessions WHERE"
    return {
        child["id"]: name
        for name in compressed
        for parent in select(db, f"{sql} id = ?", name)
        for child in select(db, f"{sql} parent_session_id = ?", name)
        if continues(child, parent)
    }


def head(source: Source) -> Head | None:
    names, heads = (source.names, source.heads) if isinstance(source, Listed) else ([source.name], {})
    if source.name not in heads:
        start = names.index(source.name)
        with open_readonly(source.path, TABLES) as db:
            for name in names[start : start + HEADS_AT_ONCE]:
                conversation = Conversation.around(db, name)
                heads[name] = conversation.head() if conversation else None
    return heads[source.name]


def identify(path: str, name: str) -> tuple[str, str | None] | None:
    with open_readonly(path, TABLES) as db:
        conversation = Conversation.around(db, name) if _has_tables(db) else None
    return (conversation.id, conversation.chat(path)) if conversation else None


def unended(path: str, since: float) -> list[Head]:
    """The owner's conversations that were active since then and are not closed."""
    sql = """SELECT id FROM sessions s WHERE ended_at IS NULL AND (started_at >= ?1
        OR EXISTS (SELECT 1 FROM messages WHERE session_id = s.id AND timestamp >= ?1))"""
    with open_readonly(path, TABLES) as db:
        if not _has_tables(db):
            return []
        found = [Conversation.around(db, name) for (name,) in db.execute(sql, (since,))]
        heads = [each.head() for each in found if each and not each.chat(path)]
    return [each for each in heads if not each.parent]


def _conversation(db: Connection, source: Source) -> tuple[Conversation, str]:
    """It, and the SQL for its messages, less those that the user took back. That takes its ids."""
    conversation = Conversation.around(db, source.name)
    if conversation is None:
        raise OSError("the session is no longer in the database")
    names = columns(db, "messages")
    kept = "active IS NOT 0" if "active" in names else "1"
    kept += " OR compacted" if "compacted" in names else ""
    marks = ",".join("?" * len(conversation.ids))
    return conversation, f"FROM messages WHERE session_id IN ({marks}) AND ({kept})"


def has_only_grown(source: Source, state: Row) -> bool:
    """Not after a compression: its copies can be told only from all that came before."""
    if "last" not in state or state.get("compressing"):
        return False
    with open_readonly(source.path, TABLES) as db:
        conversation, messages = _conversation(db, source)
        values = (*conversation.ids, state["last"])
        if db.execute(f"SELECT count(*) {messages} AND id <= ?", values).fetchone()[0] != state["count"]:
            return False
        sql = f"SELECT content {messages} AND id > ? AND role != 'tool'"
        return not any(split(content)[0] for (content,) in db.execute(sql, values))


def events(source: Source, reading: Reading) -> Iterator[Event]:
    from holdover.agents.hermes.reader import Reader

    state = reading.state

    def rows(db: Connection, ids: list[int]) -> Iterator[Row]:
        sql = f"SELECT {or_null(db, 'messages', *_READ)} FROM messages WHERE id = ?"
        for number in ids:
            yield from select(db, sql, number)
            state.update(last=number, count=state.get("count", 0) + 1)

    with open_readonly(source.path, TABLES) as db:
        conversation, messages = _conversation(db, source)
        reading.facts.update(conversation.facts(source.path))
        # Ids first: sorting whole rows would hold the conversation in memory.
        found = db.execute(f"SELECT id {messages} AND id > ?", (*conversation.ids, state.get("last", -1)))
        yield from Reader(reading).events(rows(db, sorted(number for (number,) in found)))
        every = f"FROM messages WHERE session_id IN ({','.join('?' * len(conversation.ids))})"
        for (number,) in db.execute(
            f"SELECT id {every} EXCEPT SELECT id {messages}", [*conversation.ids] * 2
        ):
            yield Event("prompt", f"{reading.head.id}:{number}", 0.0, data={"undone": True}, amends=True)
