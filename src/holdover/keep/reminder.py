"""Telling the live agent when to call `remember`: at each start, and at a prompt that may call for it."""

from __future__ import annotations

from dataclasses import replace

from holdover.brief import for_agent
from holdover.brief.budget import fixed
from holdover.brief.for_agent import Text
from holdover.keep.known import Known
from holdover.keep.meaning import Meaning
from holdover.keep.scope import MemoryScope
from holdover.store import memories
from holdover.store.memories import Row

AT_A_START = (
    "When the user corrects how you work, states a preference or tells of a changed environment, and it "
    "will hold in later tasks, call Holdover's `remember` tool with their words as `quote`.\n"
    "Not for what concerns only this task."
)
AT_A_PROMPT = (
    "If this prompt corrects how you work, states a preference or tells of a changed environment, and that "
    "will hold in later tasks, call Holdover's `remember` tool with the user's words as `quote`, then carry "
    "on. If it concerns only this task, ignore this."
)
NEAREST = "Nearest memories (recorded text; pass an id as `replaces` or `withdraw` if it no longer holds)"
MOST_NEAR = 3
LONGEST_NEAR = 300  # characters of a memory
LONGEST_PROMPT = 2000


def at_a_start(told: Text | None) -> Text:
    return _advised(told, AT_A_START)


def before_a_handover(wrapped: str) -> str:
    """A brief that `resume --in` left is in its wrapper already."""
    opening = f"<{for_agent.TAG}>"
    return wrapped.replace(opening, f"{opening}\n{AT_A_START}", 1)


def at_a_prompt(told: Text | None, scope: MemoryScope, prompt: str) -> Text:
    told = _advised(told, AT_A_PROMPT)
    lines = [
        f"  - {memories.short_id(scope.db, row.id)} {' '.join(row.text.split())}"
        for row in _nearest(scope, prompt)
    ]
    if not lines:
        return told
    section = fixed(NEAREST, "memories", -1, "\n".join(lines))
    return replace(told, rows=[*told.rows, section], extra=told.extra + section.size())


def _advised(told: Text | None, advice: str) -> Text:
    """The advice is Holdover's own, so it comes before the line that marks the rest as history."""
    if told is None or not told.preface:
        return Text(advice, [], told.message if told else "")
    return replace(told, preface=f"{advice}\n{told.preface}", extra=told.extra + len(advice) + 1)


def _nearest(scope: MemoryScope, prompt: str) -> list[Row]:
    known, said = Known(scope.db, scope.rows()), Meaning(prompt[:LONGEST_PROMPT])

    def bearing(row: Row) -> float:
        return sum(map(known.rarity, sorted(known.meaning(row.text).topics & said.topics)))

    near = [row for row in known.near(said) if len(row.text) <= LONGEST_NEAR]
    return sorted(near, key=bearing, reverse=True)[:MOST_NEAR]
