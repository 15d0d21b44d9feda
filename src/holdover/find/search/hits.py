"""Matches in their public form, each with the words that matched."""

from __future__ import annotations

from holdover.find.present import Presenter
from holdover.find.search.rank import Match, Ranking
from holdover.find.search.words import lowered, places
from holdover.model import Hit
from holdover.store import search_index

SNIPPET, LEAD = 200, 40  # characters in all, and before the match


def hit(presenter: Presenter, ranking: Ranking, match: Match) -> Hit:
    at, words = snippet(ranking, match)
    session = presenter.session(ranking.field.stored(match.number))
    return Hit(session, round(match.score, 3), words, at, corrected=dict(ranking.corrected))


def corrections(corrected: dict[str, str]) -> list[str]:
    return [f'No session has "{typed}"; searched for "{meant}".' for typed, meant in corrected.items()]


def snippet(ranking: Ranking, match: Match) -> tuple[int | None, str]:
    """The number of the event that matched best, and the stretch of it with the most of the query."""
    at, passages = search_index.read(ranking.field.db, match.row)
    part = search_index.part_of(match.row)
    if part >= len(passages):
        return None, ""  # another process has just read the session again
    voice = passages[part][0]
    text = " ".join("".join(text for each, text in passages[part : part + 2] if each == voice).split())
    if len(text) <= SNIPPET:
        return at, text
    spans = filter(None, (form.find(text) for _, form in ranking.found))
    exact = max(spans, key=lambda span: span[1] - span[0], default=None)
    focus, focus_end = exact or (_densest(text, ranking.query.words),) * 2
    lead = min(LEAD, max(SNIPPET - (focus_end - focus), 0) // 2)
    start = max(min(focus - lead, len(text) - SNIPPET), 0)
    start = text.find(" ", start, focus) + 1 or start if start else 0
    end = start + SNIPPET
    if end < len(text):
        end = max(text.rfind(" ", max(end - LEAD, focus_end), end), 0) or end
    before = "…" if start > 0 else ""
    after = "…" if end < len(text) else ""
    return at, before + text[start:end] + after


def _densest(text: str, words: dict[str, float]) -> int:
    lower = lowered(text)
    found = sorted((start, word) for word in words for start, _ in places(word, text, lower, 3))

    def worth(first: int) -> float:
        near = {word for start, word in found if first <= start < first + SNIPPET - 2 * LEAD}
        return sum(words[word] for word in near)

    return max((start for start, _ in found), key=worth, default=0)
