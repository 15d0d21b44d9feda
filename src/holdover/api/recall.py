"""Finding a session again, and its brief."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from functools import partial

from holdover.agents import PACKAGES
from holdover.api.core import Core, Path, explained
from holdover.brief.answer import Answerer
from holdover.brief.budget import CHARACTERS_PER_TOKEN
from holdover.brief.compose import DEFAULT_BUDGET, Options
from holdover.errors import UsageError
from holdover.find.present import Presenter
from holdover.find.search import hits
from holdover.find.search.field import Field, without_asker
from holdover.find.search.query import Query, of_an_agent, parse
from holdover.find.search.rank import Ranking
from holdover.keep import recall
from holdover.model import Brief, Hit
from holdover.store import backlog, folders

DEFAULT_HITS = 10


class Recall(Core):
    @explained
    def search(
        self,
        query: str,
        cwd: Path | None = None,
        limit: int = DEFAULT_HITS,
        *,
        agent: str | None = None,
        branch: str | None = None,
        since: str | date | None = None,
        before: str | date | None = None,
    ) -> list[Hit]:
        """The sessions that match best, of every project unless `cwd` names one. A `limit` of 0 is none.

        `since` and `before` keep those that were active in that time.
        """
        if limit < 0:
            raise UsageError("the limit must be 0 (no limit) or more")
        db, parsed = self._db, self._parse(query)
        field = Field(
            db,
            without_asker(db, self._scope(agent, ())),
            None if cwd is None else self._project(cwd).folders(),
            folders.excluded(db, self.config),
            branch=branch,
            since=_moment(since),
            before=_moment(before),
        )
        ranking = Ranking(field, parsed)
        presenter = Presenter(db, self.env)
        return [hits.hit(presenter, ranking, match) for match in ranking.best(limit)]

    @explained
    def resume(
        self,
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
        """The brief of `session`, of the one that `query` describes, or else of the project's latest.

        A query looks in every project; if it does not single out one session, the brief is a question back.
        `cwd` defaults to the current folder. `exclude` names sessions not to pick. `budget` is in tokens
        of four characters: by default 600, and as many again for memories. `probe` requests the session's
        URLs, and `verify` runs the project's configured verify command.
        """
        from holdover.handoff.folders import Folders
        from holdover.handoff.start import pending

        for_memories = None if budget is None else budget * CHARACTERS_PER_TOKEN * 2 // 5
        budget = DEFAULT_BUDGET if budget is None else budget
        if budget < 1:
            raise UsageError("the budget must be at least 1 token")
        parsed = self._parse(query) if query else None
        if query and not (agent or session):
            agent, parsed = self._of_an_agent(query) or (None, parsed)
        db, project, scope = self._db, self._project(cwd), self._scope(agent, exclude)
        options = Options(
            budget,
            probe,
            verify,
            behind=self._locked_out or bool(backlog.size(db, project.excluded, 0)),
            notes=self._notes,
        )
        options.memories = partial(recall.complete, db, self.config, scope.chat, for_memories)
        options.memories_on_top = for_memories is None
        flags, options.flags = pending(Folders(self.config, self.env, self._pinned), project.real, scope.chat)
        answerer = Answerer(Presenter(db, self.env), self.config, project, scope, options)
        if session:
            brief = answerer.of_session(self._session(session, project.excluded, agent))
        elif parsed and not parsed.only_goes_on:
            brief = answerer.of_query(parsed)
        else:
            brief = answerer.of_project(unfinished=bool(parsed and parsed.unfinished))
        brief.flags = list(flags)
        return brief

    def _of_an_agent(self, query: str) -> tuple[str, Query] | None:
        found = of_an_agent(query, self.config.places.user_home, PACKAGES)
        return found if found and self._db.value("SELECT 1 FROM sessions WHERE agent = ?", found[0]) else None

    def _parse(self, query: str) -> Query:
        return parse(query, self.config.places.user_home)


def _moment(given: str | date | None) -> float | None:
    if given is None:
        return None
    from holdover.store.forget import moment

    return moment(given)
