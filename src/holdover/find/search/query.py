"""What a query asks for. Any text is a query: it has no syntax to get wrong."""

from __future__ import annotations

import time

from holdover.errors import UsageError
from holdover.find.search import anchors, dates
from holdover.find.search import vocabulary as known
from holdover.find.search.anchors import Anchor
from holdover.find.search.words import parts, tokens
from holdover.record import Record

LONGEST = 4000
MOST_WORDS = 64
LIGHT = 0.25  # the weight of a word that may only frame the request: "pull up the session where…"


class Query(Record):
    """`words` have weights. `spans` are the times that it hints at.

    A query that `names_nothing` either `points` at something, or only asks to go on.
    """

    words: dict[str, float]
    anchors: list[Anchor] = []
    spans: list[tuple[float, float]] = []
    unfinished: bool = False
    names_nothing: bool = False
    points: bool = False

    @property
    def only_goes_on(self) -> bool:
        """Whether it is no query at all, like "where were we?"."""
        return self.names_nothing and not self.points and not self.spans


def parse(text: str, home: str) -> Query:
    if len(text) > LONGEST:
        raise UsageError(f"the query has {len(text):,} characters; the limit is {LONGEST:,}")
    text = text.encode(errors="replace").decode().strip()
    spelt = tokens(text)
    lower = [token.lower() for token in spelt]
    spans, rest = dates.extract(lower, time.time())
    found, framing = anchors.extract(text, home), _framing(lower)
    said = set(rest)
    content = said - known.STOP - framing
    unfinished = bool(said & known.UNFINISHED) or _has_phrase(lower, known.UNFINISHED_PHRASES)
    goes_on = unfinished or bool(said & known.GOING_ON)
    pointed = bool(said & known.POINTING or (said & known.DEMONSTRATIVE and not goes_on and not spans))
    vague = content <= known.POINTING | known.NAMELESS and (len(said) > 1 or not content)
    names_nothing = vague and (pointed or goes_on or not content) and not any(a.firm for a in found)

    words: dict[str, float] = {}
    for token, word in zip(spelt, lower, strict=True):
        if word in content:
            framing &= known.ASIDES  # the frame comes first: later, "status" and "pull" are the subject
        if word not in known.STOP:
            pieces = [piece for piece in parts(token) if piece not in known.STOP]
            weight = LIGHT if word in framing or word not in said else 1 if len(pieces) == 1 else 0.5
            words.update({piece: max(weight, words.get(piece, 0)) for piece in pieces})
    kept = list((words or dict.fromkeys(lower, 1.0)).items())[:MOST_WORDS]
    points = names_nothing and pointed and bool(content or "what" not in said)
    return Query(dict(kept), found, spans, unfinished, names_nothing, points)


def _framing(words: list[str]) -> frozenset[str]:
    phrases = [phrase for phrase in known.UNFINISHED_PHRASES if _has_phrase(words, (phrase,))]
    return known.FRAME.union(known.GOING_ON, known.UNFINISHED, *map(str.split, phrases))


def _has_phrase(words: list[str], phrases: tuple[str, ...]) -> bool:
    line = f" {' '.join(words)} "
    return any(f" {phrase} " in line for phrase in phrases)
