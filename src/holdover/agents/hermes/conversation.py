"""A conversation: a row of `sessions`, and the rows in which compression has continued it."""

from __future__ import annotations

import os
from sqlite3 import Connection
from typing import Any

from holdover.agents.base import Head
from holdover.agents.hermes import profile
from holdover.agents.sqlite import select
from holdover.agents.values import mapping, string, unix_time

Row = dict[str, Any]

_OWNERS = ("cli", "tui", "desktop", "acp", "cron", "tool", "subagent", "")
_SCRIPTED = ("cron", "tool", "webhook")
_CWD = "\nCurrent working directory: "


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
