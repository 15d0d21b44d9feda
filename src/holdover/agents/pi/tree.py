"""Which entries lie on branches that the user has left.

Nearly every entry is the child of the one before it, so only the others, the jumps, are held in memory.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any

from holdover.agents.values import string

Row = dict[str, Any]
Entries = Iterable[tuple[int, Row]]  # each with its position

_ROOT = ""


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
