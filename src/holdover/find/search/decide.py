"""Whether a ranking singles one piece of work out. A wrong session is worse than a question."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field

from holdover.find.search.field import Field
from holdover.find.search.query import Query
from holdover.find.search.rank import Match, Ranking
from holdover.light import light_dataclass
from holdover.model import Outcome
from holdover.store import threads
from holdover.store.sessions import Stored

MARGIN = 0.85  # a rival with this share of the best one's score is too close
OFFERED = 0.5  # and one with this share is still a candidate
SURE, FAINT = 0.55, 0.35  # how much of the query a session must have to be picked, and to be offered
# Work that is not in the store still has a best match, but seldom a strong one.
STRONG = 2 / 3  # below this strength, a session is picked only if there is no other candidate
SPOKEN_OF = 0.75  # it also lacks what sets the work apart; a session must speak of this much of the subject
CANDIDATES = 5
LOOKED_AT = 30


@light_dataclass
class Work:
    """A thread: the session where it stands, and the one that matched best."""

    latest: Stored
    matched: Stored
    match: Match | None = None


@light_dataclass
class Decision:
    """`works` holds the one that was found, or the candidates."""

    outcome: Outcome
    works: list[Work] = field(default_factory=list)
    ranking: Ranking | None = None


def by_words(field: Field, query: Query) -> Decision:
    """A corrected word is a guess. It can put a session forward, but only the words as typed can pick one."""
    ranking = Ranking(field, query)
    decision = _by_ranking(ranking)
    if not ranking.corrected:
        return decision
    as_typed = _by_ranking(Ranking(field, query, forgiving=False))
    if decision.outcome == "none":
        return as_typed
    if as_typed.outcome == "found" and as_typed.works[0].latest.number == decision.works[0].latest.number:
        return as_typed
    return Decision("ambiguous", decision.works, ranking)


def _by_ranking(ranking: Ranking) -> Decision:
    field, query = ranking.field, ranking.query
    matches = ranking.best(LOOKED_AT)
    coverage = {match.number: ranking.coverage(match.number) for match in matches}
    matches = [m for m in matches if m.anchors or coverage[m.number]]  # not those with only "fix" or "bug"
    fits = any(m.anchors or coverage[m.number] >= FAINT for m in matches)
    if not fits or (ranking.missing and not ranking.found and not _says_more(ranking)):
        return Decision("none", [], ranking)
    best = matches[0]
    offered = [m for m in matches if m.anchors == best.anchors and m.words >= OFFERED * best.words]
    works = _works(field, {match.number: match for match in offered})
    close = [work for work in works if work.match and work.match.words >= MARGIN * best.words]
    if query.unfinished:
        close = [work for work in close if work.latest.unfinished] or close
    first = close[0].matched.number
    stands_out = len(close) == 1 and (len(works) == 1 or ranking.strength(first) >= STRONG)
    covers = any(anchor.firm for anchor, _ in ranking.found) or coverage[first] >= SURE
    # A commit, a URL or a quotation is one piece of work's. A file's name is that of all who touched it.
    is_named = any(anchor.firm and anchor.kind != "name" for anchor, _ in ranking.found)
    is_about = is_named or ranking.spoken_of(first) >= SPOKEN_OF
    if stands_out and covers and is_about and not ranking.missing:
        return Decision("found", close, ranking)
    candidates = close + [work for work in works if work not in close]
    return Decision("ambiguous", candidates[:CANDIDATES], ranking)


def by_time(field: Field, query: Query) -> Decision:
    """For a query that gives only a time: "what we did yesterday"."""
    then = [
        number
        for number, (started, ended) in sorted(field.times.items(), key=lambda item: -item[1][1])
        if any(started < end and ended >= start for start, end in query.spans)
    ]
    works = [work for work in _works(field, dict.fromkeys(then[:LOOKED_AT])) if work.latest.ending != "empty"]
    if query.unfinished:
        works = [work for work in works if work.latest.unfinished] or works
    return Decision("ambiguous" if works[1:] else "found" if works else "none", works[:CANDIDATES])


def _says_more(ranking: Ranking) -> bool:
    """Whether the query has words of its own beside the anchors that are missing."""
    named = " ".join(anchor.given for anchor in ranking.missing).lower()
    return any(weight == 1 and word not in named for word, weight in ranking.query.words.items())


def _works(field: Field, matches: Mapping[int, Match | None]) -> list[Work]:
    found: dict[int, Work] = {}
    for number, match in matches.items():
        matched = field.stored(number)
        latest = _latest(field, matched)
        found.setdefault(latest.number, Work(latest, matched, match))
    return list(found.values())


def _latest(field: Field, stored: Stored) -> Stored:
    """Where its thread stands, among the sessions that are searched."""
    head = threads.head(field.db, field.viewer, stored)
    return head if head.number in field.sizes else stored
