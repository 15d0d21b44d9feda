"""Hermes' `state.db`. A conversation is a row of `sessions`, and those in which compression continued it."""

from __future__ import annotations

import os
from sqlite3 import Connection
from typing import Any
from zlib import crc32

from holdover.agents.base import Env, Head, Source
from holdover.agents.hermes import databases, profile, root
from holdover.agents.hermes.compression import split
from holdover.agents.sqlite import ask_each, columns, is_database, open_readonly, or_null, select
from holdover.agents.values import mapping, string, unix_time

Row = dict[str, Any]

_OWNERS = ("cli", "tui", "desktop", "acp", "cron", "tool", "oneshot", "subagent", "")
_SCRIPTED = ("cron", "tool", "oneshot", "webhook")
_CWD = "\nCurrent working directory: "


TABLES = ("sessions", "messages")
MESSAGE_SIZE = 2000  # bytes; a true size would take reading every row
HEADS_AT_ONCE = 32
_LINEAGE = ("id", "parent_session_id", "end_reason", "source", "model_config", "started_at", "ended_at")
_STAMPED = ("message_count", "rewind_count", "title", "end_reason", "cwd", "git_branch", "session_key")


def _session(db: Connection, name: object) -> Row | None:
    return next(select(db, "SELECT * FROM sessions WHERE id = ?", name), None) if name else None


def _is_subagent(session: Row) -> bool:
    return session.get("source") == "subagent" or "_delegate_from" in mapping(session.get("model_config"))


def _is_branch(session: Row) -> bool:
    return "_branched_from" in mapping(session.get("model_config"))


def continues(child: Row, parent: Row) -> bool:
    """A parent also marks subagents, branches and resets."""
    if parent.get("end_reason") != "compression":
        return False
    # When a subagent or a branch is itself compressed, its child inherits the mark.
    config = mapping(child.get("model_config"))
    if parent["id"] in (config.get("_delegate_from"), config.get("_branched_from")):
        return False
    if _is_subagent(child):
        return _is_subagent(parent)
    return not _started_during(child, parent) and (not _is_branch(child) or _is_branch(parent))


def _started_during(child: Row, parent: Row) -> bool:
    """The only sign of a subagent in older releases."""
    return unix_time(child.get("started_at")) < unix_time(parent.get("ended_at"))


def chat(session: Row, directory: str) -> str | None:
    """Whose conversation it is; None if the owner's own. `directory` is the home that holds it."""
    key, source = string(session.get("session_key")), string(session.get("source"))
    if not key:
        if source in _OWNERS or (session.get("cwd") and not session.get("user_id")):
            return None
        # Older releases record only the sender, and the API server not even that.
        key = f"{source}:{session.get('user_id') or session['id']}"
    return f"{name}/{key}" if (name := profile(directory)) else key


def described(session: Row) -> tuple[str | None, str | None]:
    """The folder and the branch. The CLI often records them only in what it tells the model."""
    prompt = "\n" + string(session.get("system_prompt"))
    cwd = string(session.get("cwd")) or prompt.partition(_CWD)[2].partition("\n")[0].strip()
    line = prompt.partition("\n- Root: ")[2].partition("\n")[2].partition("\n")[0]
    branch = line.split(" ")[2] if line.startswith("- Branch: ") and "(detached" not in line else ""
    return cwd or None, branch or None


def is_scripted(session: Row) -> bool:
    source = session.get("source")
    return source in _SCRIPTED or (source == "cli" and session.get("end_reason") == "agent_close")


class Conversation:
    """`sessions` are its rows, oldest first; `parent` is the row that the first one came from."""

    def __init__(self, db: Connection, first: Row, parent: Row | None) -> None:
        self.db = db
        self.id: str = first["id"]
        self.parent = parent
        self.sessions = [first]
        self.ids = [self.id]
        for session in self.sessions:  # grows as it goes
            if session.get("end_reason") == "compression":
                sql = "SELECT * FROM sessions WHERE parent_session_id = ? ORDER BY started_at"
                for child in select(db, sql, session["id"]):
                    if child["id"] not in self.ids and continues(child, session):
                        self.sessions.append(child)
                        self.ids.append(child["id"])

    @classmethod
    def around(cls, db: Connection, name: object) -> Conversation | None:
        """The conversation that the session with this id is part of."""
        session, seen = _session(db, name), set()
        while session:
            seen.add(session["id"])
            parent = _session(db, session.get("parent_session_id"))
            if not parent or parent["id"] in seen or not continues(session, parent):
                return cls(db, session, parent)
            session = parent
        return None

    def _origin(self) -> Conversation | None:
        return Conversation.around(self.db, self.parent["id"]) if self.parent else None

    def _is_delegated(self) -> bool:
        first = self.sessions[0]
        if _is_subagent(first) or not self.parent or _is_branch(first):
            return _is_subagent(first)
        # Older releases mark no subagent: it is a child that began while its parent was going on.
        going_on = not self.parent.get("ended_at") or _started_during(first, self.parent)
        return going_on and not first.get("session_key") and self.parent.get("end_reason") != "branched"

    def head(self) -> Head:
        times = [session.get("started_at") for session in self.sessions]
        sql = "SELECT max(timestamp) FROM messages WHERE session_id = ?"
        times += [self.db.execute(sql, (name,)).fetchone()[0] for name in self.ids]
        origin = self._origin()
        rows = self.sessions + (origin.sessions if origin else [])
        return Head(
            id=self.id,
            cwd=next(filter(None, (described(session)[0] for session in rows)), None),
            last=max(map(unix_time, times)),
            parent=(origin.id if origin else "unknown") if self._is_delegated() else None,
            headless=is_scripted(self.sessions[-1]),
        )

    def chat(self, path: str) -> str | None:
        # A session that was handed over to a chat has a key only from then on.
        keyed = [session for session in self.sessions if session.get("session_key")]
        return chat(keyed[-1] if keyed else self.sessions[0], os.path.dirname(path))

    def facts(self, path: str) -> Row:
        latest_first = self.sessions[::-1]
        branches = (string(session.get("git_branch")) for session in latest_first)
        told_branches = (described(session)[1] for session in latest_first)
        origin = self._origin() if _is_branch(self.sessions[0]) else None
        return {
            "title": self._title(),
            "branch": next(filter(None, branches), None),
            "first_branch": next(filter(None, told_branches), None),
            "chat": self.chat(path),
            "continues": origin.id if origin else None,
        }

    def _title(self) -> str:
        """The latest, unless it is only the first with a number after it."""
        titles = [title for session in self.sessions if (title := string(session.get("title")))] or [""]
        return titles[0] if titles[-1].startswith(f"{titles[0]} #") else titles[-1]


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


def identify_in(path: str, name: str) -> tuple[str, str | None] | None:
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


def conversation_of(db: Connection, source: Source) -> tuple[Conversation, str]:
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
        conversation, messages = conversation_of(db, source)
        values = (*conversation.ids, state["last"])
        if db.execute(f"SELECT count(*) {messages} AND id <= ?", values).fetchone()[0] != state["count"]:
            return False
        sql = f"SELECT content {messages} AND id > ? AND role != 'tool'"
        return not any(split(content)[0] for (content,) in db.execute(sql, values))


def identify(env: Env, session_id: str) -> tuple[str, str | None] | None:
    """The id and the chat under which a session is stored; None if Hermes has not recorded it.

    Compression can give a conversation a new id. It is stored under its first.
    """
    return next(filter(None, identities(env, session_id)), None)


def identities(env: Env, session_id: str) -> list[tuple[str, str | None] | None]:
    """What each database that can be read says."""
    own = os.path.join(root(env), "state.db")
    paths = sorted(databases(env), key=lambda path: path != own)
    return list(ask_each(paths, identify_in, session_id))
