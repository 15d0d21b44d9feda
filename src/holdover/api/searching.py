"""Searching the sessions."""

from __future__ import annotations

from datetime import date

from holdover import faults
from holdover.api.context import Context, Path
from holdover.brief.wording import shorten
from holdover.errors import UsageError
from holdover.find.moments import bound
from holdover.find.present import Presenter
from holdover.find.search import hits
from holdover.find.search.field import Field, without_asker
from holdover.find.search.query import Query, parse
from holdover.find.search.rank import Ranking
from holdover.model import Hit
from holdover.store import sessions
from holdover.store.sessions import Filter


def search(
    context: Context,
    query: str,
    cwd: Path | None,
    limit: int,
    *,
    agent: str | None = None,
    branch: str | None = None,
    since: str | date | None = None,
    before: str | date | None = None,
) -> list[Hit]:
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    db, parsed = context.db, parse_query(context, query)
    wanted = Filter(
        agent=context.agent(agent),
        folders=None if cwd is None else context.project(cwd).folders(),
        branch=branch,
        since=bound(since),
        before=bound(before),
    )
    field = Field(db, without_asker(db, context.viewer()), wanted)
    ranking = Ranking(field, parsed)
    presenter = context.presenter()
    found = [hits.hit(presenter, ranking, match) for match in ranking.best(limit)]
    return with_known_error(presenter, field, query, found)[: limit or None]


def with_known_error(presenter: Presenter, field: Field, query: str, found: list[Hit]) -> list[Hit]:
    """The session that met it leads, whatever its paths and numbers were, unless one has the very words."""
    if not faults.find(query):
        return found
    from holdover.history import known_errors  # late: few queries hold an error

    known = known_errors.recall(field.db, field.viewer, Filter(numbers=field.sizes), query)
    if known is None:
        return found
    own = next((hit for hit in found if hit.session.id == known.error.session), None)
    others = [hit for hit in found if hit is not own]
    is_verbatim = bool(found) and " ".join(query.split())[:100] in found[0].snippet
    if own is None or not (is_verbatim and own is found[0]):
        (stored, *_) = sessions.with_id(field.db, field.viewer, known.error.session or "")
        score = found[0].score if found else 0.0
        own = Hit(presenter.session(stored), score, shorten(known.error.text, hits.SNIPPET), known.error.at)
    own.known_error, own.corrected = known, dict(found[0].corrected if found else {})
    others.insert(1 if is_verbatim and own is not found[0] else 0, own)
    return others


def parse_query(context: Context, query: str) -> Query:
    return parse(query, context.config.places.user_home)
