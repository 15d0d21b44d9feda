"""Reading into a store in memory, when the real one is unwritable or there is too much to index in time.

Of a long transcript only the two ends are read. Nothing of this is kept, so no wrong event number is.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from holdover.agents.base import Agent, Source
from holdover.store import members
from holdover.store.members import Member
from holdover.store.writer import Item

TAIL, LONG_TAIL = 2**20, 6 * 2**20  # bytes; the second if the first holds no request
TAIL_EVENTS = 300
OPENING = 50  # events among which the first request is looked for


class Ends:
    """Stands in for `members.stream`. `shortened` holds the ids of the sessions that were not read whole."""

    def __init__(self) -> None:
        self.shortened: set[str] = set()
        self._subagent_bytes = 0

    def __call__(self, agent: Agent, member: Member) -> Iterator[Item]:
        source, head = member.source, member.head
        if head.parent:
            self._subagent_bytes += source.size
            if self._subagent_bytes > TAIL:
                self.shortened.add(head.parent)
                return
        if source.size <= TAIL or source.name or not source.path.endswith(".jsonl"):
            yield from members.stream(agent, member)
            return
        self.shortened.add(head.id)
        member.state = {"offset": 0, "line": 0}  # a reader that starts afresh may look the whole file over
        opening = next(filter(_is_prompt, islice(members.stream(agent, member), OPENING)), None)
        assert member.reading
        state, facts = member.reading.state, member.reading.facts
        for size in (TAIL, LONG_TAIL):
            member.state = {**state, "offset": _line_before_end(source, size)}
            tail = list(members.stream(agent, member))
            if request := next(filter(_is_prompt, reversed(tail)), None):
                break
        member.reading.facts = facts | member.reading.facts
        # With no later request, the first would pass for the one that the tail is about.
        if opening and request:
            yield opening
        if request and request not in tail[-TAIL_EVENTS:]:
            yield request
        yield from tail[-TAIL_EVENTS:]


def _is_prompt(item: Item) -> bool:
    return item[2].kind == "prompt"


def _line_before_end(source: Source, size: int) -> int:
    if size >= source.size:
        return 0
    with open(source.path, "rb") as file:
        file.seek(source.size - size)
        file.readline()
        return file.tell()
