"""Which lines hold turns that the user has rewound.

The rows stay in the file, and the next prompt follows the same row as the first one that was given up. Rows
also share a parent after parallel tool calls and retries, so only two prompts make a rewind.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Head, Reading, Source
from holdover.agents.values import mapping, mappings, string, text_of, unix_time
from holdover.lazy import pattern

Row = dict[str, Any]

SOON = 90  # seconds

_LOCAL = ("<command-", "<local-command", "<bash-")
_PARENT = pattern(rb'"parentUuid": ?(?:"([^"]{0,100})"|null)')
_UUID = pattern(rb'"uuid": ?"([^"]{0,100})"')
_NO_REWIND = pattern(rb'"isSidechain": ?true|"logicalParentUuid"|"tool_use_id"|"type": ?"progress"')


def look_ahead(source: Source, state: Row) -> bool:
    """Bring `state["undone"]` up to date. False if that would change what has been read already."""
    offset, tips = state.get("looked", (0, [""]))
    forks, looked = _scan(source.path, offset, [tip.encode() for tip in tips])
    if forks or state.get("unsettled"):
        edges, unsettled = _edges(source)
        if edges != state.get("undone", []) and "line" in state:
            return False
        state.update(undone=edges, unsettled=unsettled)
    state["looked"] = looked
    return True


def _scan(path: str, offset: int, tips: list[bytes]) -> tuple[bool, list[Any]]:
    """Whether any row may begin a branch, and where the search ended. Few do, so none is parsed."""
    forks = False
    with jsonl.open_bytes(path) as file:
        file.seek(offset)
        while line := file.readline(2**20):
            parent, name = _PARENT.search(line), _UUID.match(line, max(line.rfind(b'"uuid":'), 0))
            if parent and (parent[1] or b"") not in tips and not _NO_REWIND.search(line):
                forks = True
            if line.endswith(b"\n") or len(line) == 2**20:
                offset += len(line)
                if name:  # in some releases the next row passes over those that report progress
                    tips = [tips[0], name[1]] if b'"progress"' in line else [name[1]]
    return forks, [offset, [tip.decode(errors="replace") for tip in tips]]


class _Turn:
    __slots__ = ("asks", "last", "parent", "replaced", "undone")

    def __init__(self, parent: _Turn | None, line: int) -> None:
        self.parent = parent
        self.asks = False  # whether it or a later one is for the model, as `/context` is not
        self.last = line  # of the last prompt in it or after it
        self.replaced = 0  # the line of the last prompt that took its place
        self.undone = False


def _edges(source: Source) -> tuple[list[int], bool]:
    """The lines where each undone stretch starts and ends, and whether a prompt alone could change them."""
    root = current = _Turn(None, 0)
    turns: list[_Turn] = []
    rivals: dict[int, list[_Turn]] = {}  # the turns that follow each message, by its line
    places: dict[str, tuple[_Turn, int]] = {}  # of each row: its turn, and the last message up to it
    stretches: list[tuple[int, _Turn]] = []
    before: Row = {}
    for line, row in _rows(source):
        name, parent = row["uuid"], string(row["parentUuid"] or row.get("logicalParentUuid"))
        if name in places:
            continue  # written again
        # A parent that is missing was on a damaged line, which undoes nothing.
        restarts = not parent and (not turns or _starts_over(row, before))
        turn, message = places.get(parent) or ((root, 0) if restarts else (current, line))
        if _opens_turn(row):
            turn = _Turn(turn, line)
            turns.append(turn)
            rivals.setdefault(message, []).append(turn)
        turn.asks = turn.asks or _is_for_model(row)
        is_message = row.get("type") in ("user", "assistant") and not row.get("isMeta")
        places[name] = turn, line if is_message or row.get("subtype") == "compact_boundary" else message
        before = row
        if turn is not current:
            stretches.append((line, current := turn))
    _settle(turns, rivals.values())
    edges: list[int] = []
    for line, turn in stretches:
        if turn.undone != len(edges) % 2:
            edges.append(line)
    return edges, not current.asks


def _starts_over(row: Row, before: Row) -> bool:
    """Whether a row with no parent follows a rewind of the first prompt.

    Releases that do not number their turns also wrote such a row when a resume had lost the thread.
    """
    if row.get("subtype") == "compact_boundary":
        return False
    soon = unix_time(row.get("timestamp")) - unix_time(before.get("timestamp")) < SOON
    return "turnPosition" in row or (
        bool(before.get("parentUuid")) and (soon or before.get("type") == "user")
    )


def _settle(turns: list[_Turn], rivals: Iterable[list[_Turn]]) -> None:
    """A turn that was replaced is undone with all that followed it, unless a second window went on there."""
    for turn in reversed(turns):
        if turn.parent:
            turn.parent.asks |= turn.asks
    for siblings in rivals:
        asking = [turn for turn in siblings if turn.asks]
        for turn in asking[:-1]:
            turn.replaced = asking[-1].last
    for turn in reversed(turns):
        if turn.parent:
            turn.parent.last = max(turn.parent.last, turn.last)
    for turn in turns:
        turn.undone = turn.last < turn.replaced or bool(turn.parent and turn.parent.undone)


def _rows(source: Source) -> Iterator[tuple[int, Row]]:
    ahead = Reading(Head(id="", cwd=None, last=0.0))
    for row in jsonl.records(source, ahead):
        if string(row.get("uuid")) and "parentUuid" in row and not row.get("isSidechain"):
            yield ahead.state["line"], row


def _opens_turn(row: Row) -> bool:
    content = mapping(row.get("message")).get("content")
    return (
        row.get("type") == "user"
        and not (row.get("isMeta") or row.get("isCompactSummary"))
        and not any(block.get("type") == "tool_result" for block in mappings(content))
        and not text_of(content).startswith("[Request interrupted")
    )


def _is_for_model(row: Row) -> bool:
    if row.get("type") == "assistant":
        return mapping(row.get("message")).get("model") != "<synthetic>"
    return _opens_turn(row) and not text_of(mapping(row.get("message")).get("content")).startswith(_LOCAL)
