"""Finding a session again, and its brief."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from functools import partial

from holdover.agents import PACKAGES
from holdover.api.context import Context, Path
from holdover.brief.answer import Answerer
from holdover.brief.budget import CHARACTERS_PER_TOKEN
from holdover.brief.compose import DEFAULT_BUDGET, Options
from holdover.errors import UsageError
from holdover.find.present import Presenter
from holdover.find.search import hits
from holdover.find.search.field import Field, without_asker
from holdover.find.search.query import Query, of_an_agent, parse
from holdover.find.search.rank import Ranking
from holdover.handoff.flagfile import Folders
from holdover.handoff.start import pending
from holdover.keep import recall
from holdover.model import Brief, Hit
from holdover.store import backlog, sessions
from holdover.store.forget import moment
from holdover.store.sessions import Filter
from holdover.store.viewer import UNRESTRICTED

DEFAULT_HITS = 10


def search(
    context: Context,
    query: str,
    cwd: Path | None = None,
    limit: int = DEFAULT_HITS,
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
        agent=context.agent(agent), folders=None if cwd is None else context.project(cwd).folders()
    )
    field = Field(
        db,
        without_asker(db, context.viewer()),
        wanted,
        branch=branch,
        since=_moment(since),
        before=_moment(before),
    )
    ranking = Ranking(field, parsed)
    presenter = Presenter(db, context.env)
    return [hits.hit(presenter, ranking, match) for match in ranking.best(limit)]


def resume(
    context: Context,
    query: str | None = None,
    cwd: Path | None = None,
    *,
    session: str | None = None,
    exclude: Iterable[str] = (),
    agent: str | None = None,
    budget: int | None = None,
    probe: bool = False,
    verify: bool = False,
) -> Brief:
    for_memories = None if budget is None else budget * CHARACTERS_PER_TOKEN * 2 // 5
    budget = DEFAULT_BUDGET if budget is None else budget
    if budget < 1:
        raise UsageError("the budget must be at least 1 token")
    parsed = parse_query(context, query) if query else None
    if query and not (agent or session):
        agent, parsed = _of_an_agent(context, query) or (None, parsed)
    db, project = context.db, context.project(cwd)
    candidates = context.candidates(project, agent, exclude)
    viewer = candidates.viewer
    options = Options(
        budget,
        probe,
        verify,
        behind=context.locked_out or bool(backlog.size(db, viewer, 0)),
        notes=context.notes,
    )
    options.memories = partial(recall.complete, db, context.config, viewer.chat, for_memories)
    options.memories_on_top = for_memories is None
    flags, options.flags = pending(
        Folders(context.config, context.env, context.pinned), project.real, viewer.chat
    )
    answerer = Answerer(Presenter(db, context.env), context.config, candidates, options)
    if session:
        brief = answerer.of_session(sessions.find(db, context.viewer(), session, agent))
    elif parsed and not parsed.only_goes_on:
        brief = answerer.of_query(parsed)
    else:
        brief = answerer.of_project(unfinished=bool(parsed and parsed.unfinished))
    brief.flags = list(flags)
    return brief


def _of_an_agent(context: Context, query: str) -> tuple[str, Query] | None:
    found = of_an_agent(query, context.config.places.user_home, PACKAGES)
    return found if found and sessions.exist(context.db, UNRESTRICTED, found[0]) else None


def parse_query(context: Context, query: str) -> Query:
    return parse(query, context.config.places.user_home)


def _moment(given: str | date | None) -> float | None:
    if given is None:
        return None
    return moment(given)
