"""A session file in pi's format, whose entries make a tree: the user may have left some of its branches.

Nearly every entry is the child of the one before it, so only the others, the jumps, are held in memory.
"""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Head, Reading, Source
from holdover.agents.values import mapping, string, text_of, unix_time
from holdover.lazy import pattern

Row = dict[str, Any]
Entries = Iterable[tuple[int, Row]]  # each with its position

_ROOT = ""


_DELEGATED = "You are a delegated subagent"
_TASK = pattern(rf"(?m)(?:^|Task: ){_DELEGATED}")
_SUBAGENT_NAME = pattern(r"subagent-\S+-[0-9a-f]{8}\b")


def jump(row: Row, state: Row) -> str | None:
    """The parent of an entry that does not follow the last one, which `state` keeps track of."""
    name = string(row.get("id"))
    if not name or row.get("type") == "session" or is_beside(row):
        return None
    tip = state.get("tip", _ROOT)
    # OpenClaw's `leaf` moves the conversation to its target, and is no part of it.
    moves = row.get("type") == "leaf"
    parent = string(row.get("targetId" if moves else "parentId", tip))
    state["tip"] = parent if moves else name
    return None if parent == tip else parent


def is_beside(row: Row) -> bool:
    return row.get("appendMode") == "side" and row.get("type") != "leaf"


def goes_straight_on(entries: Entries, state: Row) -> bool:
    ahead = dict(state)
    return not state.get("unforeseen") and all(jump(row, ahead) is None for _, row in entries)


class Branches:
    def __init__(self, entries: Callable[[], Entries] = tuple) -> None:
        state: Row = {}
        self.jumps = {at: parent for at, row in entries() if (parent := jump(row, state)) is not None}
        self._edges: list[int] = []  # where each abandoned stretch starts and ends, in order
        if not self.jumps:
            return
        places: dict[str, int | None] = {**dict.fromkeys(self.jumps.values()), _ROOT: -1}
        landings = []
        for at, row in entries():
            # A parent that is missing was on a damaged line, which abandons nothing.
            if at in self.jumps and (place := places[self.jumps[at]]) is not None:
                landings.append((at, place))
            if (name := string(row.get("id"))) and name in places and not is_beside(row):
                places[name] = at
        for at, place in reversed(landings):
            if not self._edges or at < self._edges[-1]:
                self._edges += [at, place + 1]
        self._edges.reverse()

    def is_abandoned(self, at: int) -> bool:
        return bisect_right(self._edges, at) % 2 == 1


def id_in_name(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].partition(".jsonl")[0]
    return name.partition("Z_")[2] or name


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


def entries_after(source: Source, state: dict[str, Any]) -> Entries:
    """A look ahead from `state`, which leaves it as it is."""
    ahead = Reading(Head(id="", cwd=None, last=0.0), dict(state))
    return ((ahead.state["line"], row) for row in jsonl.records(source, ahead))


def can_continue(source: Source, state: dict[str, Any]) -> bool:
    return jsonl.has_only_grown(source, state) and goes_straight_on(entries_after(source, state), state)
