"""Which records hold turns that the user has rewound.

Codex now goes on in a new file, which names the ordinal at which the history before it ends. Earlier releases
wrote `thread_rolled_back` into the same file, with the number of prompts that were taken back.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from holdover.agents import jsonl
from holdover.agents.base import Head, Reading, Source
from holdover.agents.codex import rollouts
from holdover.agents.codex.reader import Reader
from holdover.agents.values import integer, mapping, unix_time

_ROLLED_BACK = b'"thread_rolled_back"'  # inside a record's text these quotation marks would be escaped


@dataclass
class _Rollout:
    path: str
    begun: float
    base: int  # how many records of the files before it still count


def cuts(sources: Iterable[Source]) -> dict[str, int]:
    """For each of a thread's files that a later one has replaced, the ordinal from which it is undone."""
    found = [rollout for rollout in map(_rollout, sources) if rollout]
    sequels = [rollout for rollout in found if rollouts.is_sequel(rollout.path)]
    result = {}
    for rollout in found:
        is_first = not rollouts.is_sequel(rollout.path)
        if bases := [sequel.base for sequel in sequels if is_first or sequel.begun > rollout.begun]:
            result[rollout.path] = min(bases)
    return result


def _rollout(source: Source) -> _Rollout | None:
    try:
        first = next(jsonl.first_records(source.path, 5), {})
    except OSError:
        return None  # it is reported when it is read
    # Ordinals go on from the base, so any record can stand in for a damaged header.
    is_header = first.get("type") == "session_meta"
    base = rollouts.base(mapping(first.get("payload"))) if is_header else integer(first.get("ordinal"))
    return None if base is None else _Rollout(source.path, unix_time(first.get("timestamp")), base)


def has_rollback(source: Source, offset: int = 0) -> bool:
    """Few files do, so none is parsed for this."""
    with jsonl.open_bytes(source.path) as file:
        file.seek(offset)
        before = b""
        while block := file.read(2**20):
            if _ROLLED_BACK in block or _ROLLED_BACK in before + block[: len(_ROLLED_BACK)]:
                return True
            before = block[-len(_ROLLED_BACK) :]
    return False


def rolled_back(source: Source, head: Head) -> list[int]:
    """The lines where each stretch that was rolled back starts and ends, in order."""
    reading = Reading(head)
    reader = Reader(reading, source.path)
    prompts: list[int] = []  # the lines of those that still count
    edges: list[int] = []
    turn = 0  # the line where a turn began that has had no prompt yet
    for row in jsonl.records(source, reading):
        line, payload = reading.state["line"], mapping(row.get("payload"))
        if payload.get("type") == "thread_rolled_back":
            kept = max(0, len(prompts) - (integer(payload.get("num_turns")) or 0))
            if kept < len(prompts):
                edges = [edge for edge in edges if edge < prompts[kept]] + [prompts[kept], line]
                del prompts[kept:]
            else:
                edges += [line, line]  # nothing is undone, but the reader sees that it is no news
            turn = 0
            continue
        if payload.get("type") == "task_started":
            turn = line
        before = reader.messages
        try:
            list(reader.convert(row))
        except jsonl.MISSHAPEN:
            continue
        if reader.messages > before:
            prompts.append(turn or line)
            turn = 0
    return edges
