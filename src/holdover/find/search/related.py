"""The project's other sessions on one session's main concepts."""

from __future__ import annotations

from bisect import bisect_left
from itertools import islice

from holdover import vocabulary as known
from holdover.digest.model import Digest
from holdover.find.search.field import Field
from holdover.find.search.query import Query
from holdover.find.search.rank import Match, Ranking
from holdover.find.search.words import parts, tokens
from holdover.store import search_index
from holdover.store.search_index import SESSION_SHIFT, first_row
from holdover.store.sessions import Stored

HITS = 10
CONCEPTS, TRIED = 6, 12
WITHIN = 0.3  # of the best hit's score
FILES = 3
COMMON = 100  # a word in one of every so many passages is no concept, unless the store is small


def related(field: Field, stored: Stored, digest: Digest) -> tuple[Ranking, list[Match]]:
    """`field` holds the other sessions. Each match shares two concepts with this one, if it has several."""
    holding = _concepts(field, stored, digest) if field.sizes else {}
    ranking = Ranking(field, Query(dict.fromkeys(holding, 1.0)), holding)
    having = [{row >> SESSION_SHIFT for row in rows} for rows in holding.values()]
    least = 2 if len(having) > 2 else 1
    matches = [m for m in ranking.best(HITS, HITS) if sum(m.number in each for each in having) >= least]
    return ranking, [match for match in matches if match.words >= WITHIN * matches[0].words]


def _concepts(field: Field, stored: Stored, digest: Digest) -> dict[str, list[int]]:
    """The words that the session uses much and the store little, with the other sessions' passages."""
    limit = max(3 * COMMON, search_index.passage_count(field.db) // COMMON)
    found = []
    for word in _words(stored, digest)[:TRIED]:
        rows = search_index.holding(field.db, word, limit=limit)
        own = bisect_left(rows, first_row(stored.number + 1)) - bisect_left(rows, first_row(stored.number))
        if own < len(rows) < limit:
            found.append((own * own / len(rows), word, rows))
    found.sort(key=lambda each: -each[0])
    visible = ((word, field.visible(rows)) for _, word, rows in found)
    return dict(islice(((word, rows) for word, rows in visible if rows), CONCEPTS))


def _words(stored: Stored, digest: Digest) -> list[str]:
    """From its title, then the names of the files that it edited, then what it was asked."""
    names = [path.replace("\\", "/").rpartition("/")[2].partition(".")[0] for path in digest.edited[:FILES]]
    asked = [exchange.request.line(200).text for exchange in digest.exchanges[-1:] if exchange.request]
    words = (parts(token)[0] for token in tokens(" ".join([stored.title, *names, *asked])))
    dull = (known.STOP, known.FRAME, known.GENERIC, known.POINTING)
    return [w for w in dict.fromkeys(words) if len(w) > 1 and not any(w in group for group in dull)]
