"""What a query asks for. Any text is a query: it has no syntax to get wrong."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import field

from holdover import vocabulary as known
from holdover.errors import UsageError
from holdover.find.search import anchors, dates
from holdover.find.search.anchors import Anchor
from holdover.find.search.words import parts, tokens
from holdover.light import light_dataclass

LONGEST = 4000
MOST_WORDS = 64
LIGHT = 0.25  # the weight of a word that may only frame the request: "pull up the session where…"


@light_dataclass
class Query:
    """`words` have weights. `spans` are the times that it hints at.

    A query that `names_nothing` either `points` at something, or only asks to go on.
    """

    words: dict[str, float]
    anchors: list[Anchor] = field(default_factory=list)
    spans: list[tuple[float, float]] = field(default_factory=list)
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
    vague = content <= known.POINTING | known.GENERIC and not any(anchor.firm for anchor in found)
    points = vague and not unfinished and _points(rest, goes_on or bool(spans))
    names_nothing = vague and (
        points or unfinished or not content or bool(said & {"continue", "resume", "what", "where"})
    )
    words = _weighed(spelt, said, content, framing)
    return Query(words, found, spans, unfinished, names_nothing, points)


def of_an_agent(text: str, home: str, agents: Iterable[str]) -> tuple[str, Query] | None:
    """For a request that names only an agent, like "where did Codex leave off?": that, and the rest."""
    words = tokens(text.lower())
    for agent in agents:
        name = tokens(agent)
        if name[0] in words and (rest := [word for word in words if word not in name]):
            query = parse(" ".join(rest), home)
            if query.names_nothing and not query.points:
                return agent, query
    return None


def _points(words: list[str], looks_back: bool) -> bool:
    """Whether words that name nothing are like "look at what you made", rather than "what did we make?"."""
    said = set(words)
    verbs, nouns, pronouns = said & known.POINTING, said & known.NAMELESS, said & known.DEMONSTRATIVE
    if said & {"we", "i"} and not nouns and (words[0] == "what" or "where" in said):
        return False
    if verbs - {"build", "review", "view"} or (verbs and pronouns):  # alone, these three are subjects
        return True
    return bool(pronouns and (nouns or not (looks_back or "what" in said or "where" in said)))


def _weighed(
    spelt: list[str], said: set[str], content: set[str], framing: frozenset[str]
) -> dict[str, float]:
    """`said` lacks the time words. A query of stop words alone keeps them."""
    lower = [token.lower() for token in spelt]
    words: dict[str, float] = {}
    for token, word in zip(spelt, lower, strict=True):
        if word in content:
            framing &= known.ASIDES  # the frame comes first: later, "status" and "pull" are the subject
        if word not in known.STOP:
            pieces = [piece for piece in parts(token) if piece not in known.STOP]
            weight = 0.5 if len(pieces) > 1 or word in known.GENERIC else 1
            weight = LIGHT if word in framing or word not in said else weight
            words.update({piece: max(weight, words.get(piece, 0)) for piece in pieces})
    return dict(list((words or dict.fromkeys(lower, 1.0)).items())[:MOST_WORDS])


def _framing(words: list[str]) -> frozenset[str]:
    phrases = [phrase for phrase in known.UNFINISHED_PHRASES if _has_phrase(words, (phrase,))]
    return known.FRAME.union(known.GOING_ON, known.UNFINISHED, *map(str.split, phrases))


def _has_phrase(words: list[str], phrases: tuple[str, ...]) -> bool:
    line = f" {' '.join(words)} "
    return any(f" {phrase} " in line for phrase in phrases)
