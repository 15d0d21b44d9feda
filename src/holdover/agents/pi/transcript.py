"""A session file in pi's format."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Head, Reading, Source
from holdover.agents.pi import tree
from holdover.agents.pi.reader import Reader
from holdover.agents.pi.tree import id_in_name
from holdover.agents.values import mapping, string, text_of, unix_time
from holdover.lazy import pattern
from holdover.model import Event

_DELEGATED = "You are a delegated subagent"
_TASK = pattern(rf"(?m)(?:^|Task: ){_DELEGATED}")
_SUBAGENT_NAME = pattern(r"subagent-\S+-[0-9a-f]{8}\b")


def header(path: str) -> dict[str, Any] | None:
    return next((row for row in jsonl.first_records(path, 5) if row.get("type") == "session"), None)


def head(path: str) -> Head | None:
    found = header(path)
    if found is None and not any(row.get("type") == "message" for row in jsonl.first_records(path, 20)):
        return None
    found = found or {}  # its first line is damaged
    return Head(
        id=string(found.get("id")) or id_in_name(path),
        cwd=string(found.get("cwd")) or None,
        last=os.stat(path).st_mtime if path.endswith(".zst") else jsonl.last_time(path),
        parent=_delegated_by(path, found),
    )


def _delegated_by(path: str, found: dict[str, Any]) -> str | None:
    """The session that an extension has forked to run a subagent, which only the task's wording tells."""
    if not (parent := string(found.get("parentSession"))):
        return None
    forked = unix_time(found.get("timestamp"))
    with jsonl.open_bytes(path) as file:
        lines = iter(lambda: file.readline(2**20), b"")
        if not any(mark in line for line in lines for mark in (_DELEGATED.encode(), b'"subagent-')):
            return None
    for row in jsonl.first_records(path):
        message = mapping(row.get("message"))
        if row.get("type") == "session_info" and _SUBAGENT_NAME.match(string(row.get("name"))):
            return id_in_name(parent)
        if message.get("role") == "user":
            text = text_of(message.get("content"))
            if _TASK.search(text):
                return id_in_name(parent)
            if forked and unix_time(row.get("timestamp")) > forked + 60:
                break  # a person's own fork
    return None


def _entries(source: Source, state: dict[str, Any]) -> tree.Entries:
    """A look ahead from `state`, which leaves it as it is."""
    ahead = Reading(Head(id="", cwd=None, last=0.0), dict(state))
    return ((ahead.state["line"], row) for row in jsonl.records(source, ahead))


def can_continue(source: Source, state: dict[str, Any]) -> bool:
    return jsonl.has_only_grown(source, state) and tree.goes_straight_on(_entries(source, state), state)


def events(source: Source, reader: Reader) -> Iterator[Event]:
    state = reader.state
    if "line" not in state:
        reader.branches = tree.Branches(lambda: _entries(source, {}))
    return jsonl.events(source, reader.reading, lambda row: reader.convert(state["line"], row))
