"""Ranking sessions: exact anchors, then words, then recency.

A score's whole part is the number of anchors that the session has. Its fraction is the mean of two measures:
BM25 of the whole session, and the share of the query in its best passage. A passage is an event, a piece
of a long one, or a command's output. A time hint counts like one more word.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from math import log, sqrt

from holdover.find.search import exact, spelling
from holdover.find.search.anchors import Anchor
from holdover.find.search.field import Field
from holdover.find.search.query import Query
from holdover.find.search.words import irregular_forms, tokens
from holdover.light import light_dataclass
from holdover.store.search_index import EVENT_SHIFT, SESSION_SHIFT, VOICE_MASK, first_row, position_of
from holdover.store.search_text import AT_LENGTH, spelled_out
from holdover.vocabulary import GENERIC

VOICES = (1.0, 1.0, 0.9, 0.65, 0.4, 0.15)  # what a word counts, from a title down to a command's output
SATURATION, LENGTH = 1.0, 0.6  # BM25's k1 and b
TOGETHER = 0.5  # the best passage's share of the score; the rest is the whole session's
NEARBY = 0.6  # what a word counts for a passage if it is in the same event or the next one
TIME, SLACK = 1.0, 3 * 86400  # a time hint's weight, and the distance at which half of it is left
SCATTERED = 0.25  # what words far apart count towards a session's coverage
UNKNOWN = 0.5  # what a word that no session has counts against each: it may be just the user's way to say it
CORRECTED, MOST_CORRECTED = 0.5, 4  # a corrected word's weight, and for how many words of a query it is tried
CLOSER_LOOK = 30  # sessions whose passages are scored
LOOK_UP = 8  # passages that can be counted in the time that it takes to look one session up


@light_dataclass
class Match:
    """`anchors` counts those that the session has. `words` runs from 0 to 1. `row` is its best passage."""

    number: int
    anchors: int
    words: float
    row: int

    @property
    def score(self) -> float:
        return self.anchors + self.words


class Term:
    """A word or an anchor: the passages that hold it, and its weights."""

    def __init__(self, rows: list[int], weight: float, field: Field, passages: int) -> None:
        self.rows = rows
        self.sessions = sessions = len({row >> SESSION_SHIFT for row in rows})
        self.rarity = weight * _rarity(sessions, len(field.sizes))
        # A word that comes back where it occurs at all is a subject; "thinking" and "still" do not.
        recurrence = sqrt(len(rows) / sessions) if rows else 1
        self.in_sessions = recurrence * self.rarity
        self.in_passages = recurrence * weight * _rarity(len(rows), passages)

    def of(self, number: int) -> list[int]:
        rows, first = self.rows, number << SESSION_SHIFT
        return rows[bisect_left(rows, first) : bisect_left(rows, first + (1 << SESSION_SHIFT))]


def _counts(rows: list[int]) -> dict[int, float]:
    """By session. For a common word this loop is much of the search, so it seldom touches the dict."""
    counts: dict[int, float] = {}
    number, end, count = 0, 0, 0.0
    for row in rows:
        if row >= end:
            counts[number] = count
            number, count = row >> SESSION_SHIFT, 0.0
            end = (number + 1) << SESSION_SHIFT
        count += VOICES[row & VOICE_MASK]
    counts[number] = count
    del counts[0]  # no session has that number
    return counts


def _holding(field: Field, word: str) -> list[int]:
    forms = [field.holding(form) for form in irregular_forms(word)]
    return sorted(set().union(*forms)) if forms[1:] else forms[0]


def _rarity(count: float, among: int) -> float:
    return log(1 + (max(among - count, 0) + 0.5) / (max(count, 1) + 0.5))


class Ranking:
    """`found` pairs anchors with the form in which sessions have them. `missing` has the other firm ones.

    `corrected` says which word was searched for in place of a misspelt one, and `query` has that word.
    """

    def __init__(
        self,
        field: Field,
        query: Query,
        holding: dict[str, list[int]] | None = None,
        *,
        forgiving: bool = True,
    ) -> None:
        self.field = field
        self.query = query
        self.corrected: dict[str, str] = {}
        self._holding = dict(holding or {word: _holding(field, word) for word in query.words})
        if forgiving:
            self._correct()
        self.found: list[tuple[Anchor, Anchor]] = []
        self.missing: list[Anchor] = []
        self._passages = sum(field.sizes.values())
        self._terms: list[Term] = []
        self._exact: list[Term] = []
        self._telling: dict[Term, str] = {}  # the words that name the subject
        for word, weight in self.query.words.items():
            rows = self._holding[word]
            # Two forms of one word count once, and a light word that no session has does not count.
            if not any(rows == term.rows for term in self._terms) if rows else weight >= 0.5:
                self._terms.append(Term(rows, weight, field, self._passages))
                if weight >= 0.5 and word not in GENERIC:
                    self._telling[self._terms[-1]] = word
        for anchor in query.anchors:
            self._look_up(anchor)
        self._shares = _shares({term: term.in_passages for term in self._terms + self._exact})

    def _correct(self) -> None:
        field, query = self.field, self.query
        absent = [word for word, weight in query.words.items() if weight >= 0.5 and not self._holding[word]]
        suspects = [word for word in absent if spelling.may_be_misspelt(query, word)]
        words = dict(query.words)
        for word in suspects[:MOST_CORRECTED]:
            if not field.is_known(word) and (meant := spelling.correction(field, word)):
                self.corrected[word], self._holding[meant] = meant, _holding(field, meant)
                del words[word]
                words[meant] = max(CORRECTED, words.get(meant, 0))
        self.query = replace(query, words=words)

    def _look_up(self, anchor: Anchor) -> None:
        for form in filter(None, (anchor, anchor.nearest)):
            if rows := exact.holding(self.field, form):
                self.found.append((anchor, form))
                self._exact.append(Term(rows, 1, self.field, self._passages))
                return
        if anchor.firm:
            self.missing.append(anchor)

    def best(self, limit: int, closer_look: int = CLOSER_LOOK) -> list[Match]:
        """The best sessions first; all that match, if `limit` is 0."""
        times, terms = self.field.times, self._terms + self._exact
        if not any(term.rows for term in terms):
            return []
        most = max(limit, closer_look) if limit else len(times)
        anchors = Counter(number for term in self._exact for number in _counts(term.rows))
        timely, hint = self._timeliness()
        total = hint + sum(term.in_sessions for term in terms)
        weights = {term: (1 - TOGETHER) * term.in_sessions / total for term in terms}
        # Each session's score but for its best passage, which adds `room` at most.
        known, room = self._whole(weights, anchors, most, hint / total), TOGETHER * (1 - hint / total)
        for number in known if timely else ():
            known[number] += timely[number] * hint / total
        least = _nth_best(known, most)
        leading = [(score, times[number][1], number) for number, score in known.items() if score >= least]
        matches: list[Match] = []
        for score, _, number in sorted(leading, reverse=True)[:most]:
            to_beat = sorted(match.score for match in matches)[-limit] if 0 < limit <= len(matches) else 0
            if score + room < to_beat:
                break
            together, row = self._best_passage(number)
            matches.append(Match(number, anchors[number], score - anchors[number] + room * together, row))
        matches.sort(key=lambda m: (round(m.score, 3), times[m.number][1]), reverse=True)
        return matches[: limit or None]

    def _whole(
        self, weights: dict[Term, float], anchors: Counter[int], most: int, slack: float
    ) -> dict[int, float]:
        """`anchors` plus BM25, with a session as the document and a passage as an occurrence.

        The weightiest terms go first, so that a common word need be counted only in the sessions that can
        still be among the best `most`. `slack` is what else a session may gain.
        """
        sizes, scores = self.field.sizes, dict[int, float](anchors)
        base, per_passage = SATURATION * (1 - LENGTH), SATURATION * LENGTH * len(sizes) / self._passages
        slack += sum(weights.values())
        for term, weight in sorted(weights.items(), key=lambda item: -item[1]):
            rows, least = term.rows, _nth_best(scores, most) - slack
            if least > 0:
                scores = {number: score for number, score in scores.items() if score >= least}
                if LOOK_UP * len(scores) < len(rows):
                    rows = [row for number in sorted(scores) for row in term.of(number)]
            for number, count in _counts(rows).items():
                saturated = count / (count + base + per_passage * sizes[number])
                scores[number] = scores.get(number, 0.0) + weight * saturated
            slack -= weight
        return scores

    def coverage(self, number: int) -> float:
        """How much of the query's subject a session has in one place, in any voice: from 0 to 1."""
        terms = list(self._telling) or self._terms or self._exact
        shares = _shares({term: term.rarity for term in terms})
        anywhere = sum(share for term, share in shares.items() if term.of(number))
        together = max(_passage_scores(number, shares, (1.0,) * len(VOICES)).values(), default=0)
        return SCATTERED * anywhere + (1 - SCATTERED) * together

    def spoken_of(self, number: int) -> float:
        """How much of the query's subject a session speaks of, anywhere: from 0 to 1.

        Much goes by in commands and their output. There a word counts only as part of an anchor, or if no
        other session has it.
        """
        anchors = [
            form.text for (_, form), term in zip(self.found, self._exact, strict=True) if term.of(number)
        ]
        anchored = tokens(spelled_out(" ".join(anchors)).lower())
        total = spoken = 0.0
        for term, word in self._telling.items():
            rows = term.of(number)
            is_said = any(row & VOICE_MASK <= AT_LENGTH for row in rows)
            total += term.rarity * (1 if term.rows else UNKNOWN)
            spoken += term.rarity if is_said or (rows and (term.sessions == 1 or word in anchored)) else 0
        return spoken / total if total else 1.0

    def strength(self, number: int) -> float:
        """A session's score for the query's subject alone, which no wordy request dilutes: from 0 to 1."""
        terms = (list(self._telling) or self._terms) + self._exact
        weights = _shares({term: term.in_sessions for term in terms})
        whole = self._whole(weights, Counter(), len(self.field.sizes), 0).get(number, 0.0)
        passages = _passage_scores(number, _shares({term: term.in_passages for term in terms}), VOICES)
        return (1 - TOGETHER) * whole + TOGETHER * max(passages.values(), default=0)

    def _timeliness(self) -> tuple[dict[int, float], float]:
        """How near each session is to the time that the query hints at, and that hint's weight."""
        spans = self.query.spans
        if not spans:
            return {}, 0.0
        near = {}
        for number, (started, ended) in self.field.times.items():
            gap = min(max(start - ended, started - end) for start, end in spans)
            near[number] = 1.0 if gap <= 0 else 0.7 / (1 + gap / SLACK)
        return near, TIME * max(near.values()) * _rarity(sum(near.values()), len(near))

    def _best_passage(self, number: int) -> tuple[float, int]:
        """The best passage's score, and the passage to cite: one with an anchor, if there is one."""
        scores = _passage_scores(number, self._shares, VOICES)
        held = [
            (form, row)
            for (_, form), term in zip(self.found, self._exact, strict=True)
            for row in term.of(number)
        ]
        # A pasted line holds names, which are in many other events too.
        phrases = sorted(
            (len(form.text), row) for form, row in held if form.kind == "phrase" and position_of(row)
        )
        exact = [phrases[-1][1]] if phrases else [row for _, row in held]
        first_event = first_row(number, 1)
        cited = [row for row in exact or scores if row >= first_event] or exact or scores
        return max(scores.values()), max(cited, key=scores.__getitem__)


def _nth_best(scores: dict[int, float], place: int) -> float:
    return sorted(scores.values())[-place] if len(scores) >= place else 0.0


def _shares(weights: dict[Term, float]) -> dict[Term, float]:
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def _passage_scores(number: int, shares: dict[Term, float], voices: tuple[float, ...]) -> dict[int, float]:
    """The share of the terms that each of a session's passages has, with its neighbours' help."""
    own: dict[int, float] = {}
    around: dict[int, float] = {}  # by event
    for term, share in shares.items():
        rows = term.of(number)
        near: dict[int, float] = {}
        for row in sorted(rows, key=VOICE_MASK.__and__, reverse=True):
            event = row >> EVENT_SHIFT
            near[event - 1] = near[event] = near[event + 1] = NEARBY * voices[row & VOICE_MASK]
        for row in rows:
            more = voices[row & VOICE_MASK] - near[row >> EVENT_SHIFT]
            own[row] = own.get(row, 0.0) + (share * more if more > 0 else 0.0)
        for event, weight in near.items():
            around[event] = around.get(event, 0.0) + share * weight
    return {row: score + around[row >> EVENT_SHIFT] for row, score in own.items()}
