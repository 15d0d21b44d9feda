"""Searching the sessions."""

from __future__ import annotations

from datetime import date

from holdover.api.context import Context, Path
from holdover.errors import UsageError
from holdover.find.moments import bound
from holdover.find.search import hits
from holdover.find.search.field import Field, without_asker
from holdover.find.search.query import Query, parse
from holdover.find.search.rank import Ranking
from holdover.model import Hit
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
    return [hits.hit(presenter, ranking, match) for match in ranking.best(limit)]


def parse_query(context: Context, query: str) -> Query:
    return parse(query, context.config.places.user_home)
