"""Search as you type."""

import time
from collections import Counter
from copy import copy

from holdover.api.searching import parse_query, with_known_error
from holdover.brief.thread import title
from holdover.find.search import hits
from holdover.find.search.field import Field
from holdover.find.search.rank import Ranking
from holdover.find.search.words import tokens
from holdover.model import Hit
from holdover.server.page.markup import highlighted
from holdover.server.page.request import MOST_WORDS, PageRequest
from holdover.store import search_index, sessions
from holdover.store.sessions import Filter

HITS = 15
SHORTEST_PREFIX, STEM, PASSAGES = 3, 5, 30
FIELD_SECONDS = 60

_last_field: tuple[object, float, Field] | None = None


def search(page: PageRequest) -> str:
    query, skip = page.text("q"), page.number("skip")
    rows, more, mark = [], None, ""
    if query.strip():
        field = _field(page)
        query = _completed(field, query)
        ranking = Ranking(field, parse_query(page.holdover.context, query))
        best = [hits.hit(page.presenter, ranking, match) for match in ranking.best(skip + HITS + 1)]
        found, words = with_known_error(page.presenter, field, query, best)[skip:], ranking.query.words
        rows = [
            (hit, highlighted(hit.session.title, words), highlighted(hit.snippet, words), _thread(page, hit))
            for hit in found[:HITS]
        ]
        more = page.but(skip=skip + HITS) if found[HITS:] else None
        mark = " ".join(list(words)[:MOST_WORDS])
    return page.render("search.html", query=query, rows=rows, more=more, mark=mark)


def _thread(page: PageRequest, hit: Hit) -> str:
    """The title of its thread."""
    stored = sessions.by_id(page.db, page.viewer, hit.session.agent, hit.session.id)
    return title(page.db, page.viewer, stored) if stored else hit.session.title


def _field(page: PageRequest) -> Field:
    """Ranking needs the length of every session, which is too much to read for each key that is typed.

    So the lengths are kept for a minute, or until a session is added, forgotten or excluded.
    """
    global _last_field  # noqa: PLW0603
    db, last = page.db, _last_field
    key = (db.path, sessions.revision(db), page.viewer)
    if last is None or last[0] != key or time.monotonic() - last[1] > FIELD_SECONDS:
        last = _last_field = (key, time.monotonic(), Field(db, page.viewer, Filter()))
    field = copy(last[2])
    field.db = db
    return field


def _completed(field: Field, query: str) -> str:
    """With its last word finished, if that is still being typed and is no word yet."""
    db, typed = field.db, "".join(tokens(query)[-1:])
    if len(typed) < SHORTEST_PREFIX or not query.endswith(typed) or search_index.holding(db, typed, limit=1):
        return query
    # The index holds stems, which can be shorter than what has been typed.
    for length in range(min(len(typed), 20), min(len(typed), STEM) - 1, -1):
        rows = field.visible(search_index.holding(db, typed[:length], prefix=True, limit=PASSAGES))
        texts = (text.lower() for row in rows for _, text in search_index.read(db, row)[1])
        words = Counter(word for text in texts for word in tokens(text) if word.startswith(typed.lower()))
        if words:
            return query + words.most_common(1)[0][0][len(typed) :]
    return query
