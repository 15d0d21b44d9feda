"""Looking anchors up: the index says which events hold an anchor's words, and their text decides."""

from __future__ import annotations

from holdover.find.search.anchors import SHORT_COMMIT, Anchor
from holdover.find.search.field import Field
from holdover.find.search.words import parts, tokens
from holdover.store import search_index
from holdover.store.search_index import EVENT_SHIFT, PART_SHIFT, SESSION_SHIFT, VOICE_MASK, position_of

MOST_WORDS = 6  # the longest words of an anchor narrow it down enough
MOST_READ = 5000  # events read for one anchor


def holding(field: Field, anchor: Anchor) -> list[int]:
    """For each session that has the anchor, its weightiest passage that does; or else its label."""
    by_session: dict[int, list[int]] = {}
    for row in sorted(
        _candidates(field, anchor), key=lambda row: (not position_of(row), row & VOICE_MASK, row)
    ):
        by_session.setdefault(row >> SESSION_SHIFT, []).append(row)
    # Each session's likeliest event first, so that no long session uses up the limit.
    turns = sorted((turn, row) for rows in by_session.values() for turn, row in enumerate(rows))
    found: dict[int, int] = {}
    read = 0
    for _, row in turns:
        if row >> SESSION_SHIFT not in found:
            if (read := read + 1) > MOST_READ:
                break
            if exact := _passage(field, anchor, row):
                found[row >> SESSION_SHIFT] = exact
    return sorted(found.values())


def _candidates(field: Field, anchor: Anchor) -> list[int]:
    if anchor.kind == "commit":  # the stemmer may have taken two letters off a short hash
        return field.holding(anchor.text[: SHORT_COMMIT - 2], prefix=True)
    words = {parts(token)[0] for token in tokens(anchor.text)}
    events: dict[int, int] | None = None
    for word in sorted(words, key=lambda word: (-len(word), word))[:MOST_WORDS]:
        rows = reversed(field.holding(word))
        events = {row >> EVENT_SHIFT: row for row in rows if events is None or row >> EVENT_SHIFT in events}
        if len(events) < 3:
            break
    return list((events or {}).values())


def _passage(field: Field, anchor: Anchor, row: int) -> int | None:
    _, passages = search_index.read(field.db, row)
    for part, (voice, text) in enumerate(passages):
        following = passages[part + 1] if part + 1 < len(passages) else (None, "")
        span = anchor.find(text + following[1] if following[0] == voice else text)
        if span and span[0] < len(text):
            return row >> EVENT_SHIFT << EVENT_SHIFT | part << PART_SHIFT | voice
    return None
