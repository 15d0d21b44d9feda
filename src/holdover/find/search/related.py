"""The project's other sessions on one session's main concepts."""

from __future__ import annotations

from holdover.find.search import vocabulary as known
from holdover.find.search.query import Query
from holdover.find.search.rank import Ranking
from holdover.find.search.words import parts, tokens
from holdover.store import sessions
from holdover.store.search_index import SESSION_SHIFT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.digest.gist import Gist
    from holdover.find.search.field import Field
    from holdover.find.search.rank import Match
    from holdover.store.sessions import Stored

HITS = 10
CONCEPTS, TRIED = 6, 12
FILES = 3
COMMON = 100  # a word in one of so many passages, and in more than so many, is no concept
LOOKED_AT_LATER = 3


def related(field: Field, stored: Stored, gist: Gist) -> tuple[Ranking, list[Match]]:
    """`field` holds the other sessions. Each match shares two concepts with this one, if it has several."""
    limit = max(3 * COMMON, field.db.value("SELECT sum(passages) FROM search_labels") // COMMON)
    holding: dict[str, list[int]] = {}
    for word in _words(stored, gist)[:TRIED] if field.sizes else ():
        if len(holding) < CONCEPTS and (rows := field.holding(word, limit=limit)):
            holding[word] = rows
    ranking = Ranking(field, Query(dict.fromkeys(holding, 1.0)), holding)
    having = [{row >> SESSION_SHIFT for row in rows} for rows in holding.values()]
    least = 2 if len(having) > 2 else 1
    return ranking, [m for m in ranking.best(HITS, HITS) if sum(m.number in each for each in having) >= least]


def _words(stored: Stored, gist: Gist) -> list[str]:
    """From its title, then the names of the files that it edited, then what it was asked."""
    names = [path.replace("\\", "/").rpartition("/")[2].partition(".")[0] for path in gist.edited[:FILES]]
    asked = [exchange.request.line(200).text for exchange in gist.exchanges[-1:] if exchange.request]
    words = (parts(token)[0] for token in tokens(" ".join([stored.title, *names, *asked])))
    dull = (known.STOP, known.FRAME, known.GOING_ON, known.POINTING)
    return [w for w in dict.fromkeys(words) if len(w) > 1 and not any(w in group for group in dull)]


def carried_on(field: Field, stored: Stored, gist: Gist, matches: list[Match]) -> Stored | None:
    """A later session on the same concepts that edited most of the same files, with no link to this one."""
    if sessions.successor(field.db, stored):
        return None  # the brief names that one already
    ours = {edit.path for edit in gist.claims.edits}
    later = [match.number for match in matches if ours and field.times[match.number][0] >= stored.ended]
    for other in map(field.stored, later[:LOOKED_AT_LATER]):
        if 2 * len(ours & {edit.path for edit in sessions.gist(field.db, other).claims.edits}) > len(ours):
            return other
    return None
