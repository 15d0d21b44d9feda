"""Finding a session again, and its brief."""

from __future__ import annotations

from holdover.api.core import Core, explained
from holdover.brief.compose import BEHIND, DEFAULT_BUDGET, Composer, Options
from holdover.brief.wording import ago, shorten
from holdover.errors import UsageError
from holdover.find import choose
from holdover.find.present import Presenter
from holdover.find.project import BESIDE, HERE
from holdover.find.search import hits, related
from holdover.find.search.field import Field
from holdover.find.search.rank import Ranking
from holdover.store import backlog, folders, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from datetime import date

    from holdover.api.core import Path
    from holdover.find.choose import Choice, Scope
    from holdover.find.project import Project
    from holdover.find.search.query import Query
    from holdover.model import Brief, Hit
    from holdover.store.sessions import Stored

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
        warn: Callable[[str], None] | None = None,
    ) -> list[Hit]:
        """The sessions that match best, of every project unless `cwd` names one. A `limit` of 0 is none.

        `since` and `before` keep those that were active in that time. `warn` is told if the reranker is
        configured but cannot run; by default that is a `RuntimeWarning`.
        """
        if limit < 0:
            raise UsageError("the limit must be 0 (no limit) or more")
        db, parsed = self._db, self._parse(query)
        field = Field(
            db,
            self._scope(agent, ()),
            None if cwd is None else self._project(cwd).folders(),
            folders.excluded(db, self.config),
            branch=branch,
            since=_moment(since),
            before=_moment(before),
        )
        ranking = Ranking(field, parsed)
        if self.config.section("search").get("rerank"):
            from holdover.find.search import rerank

            matches = rerank.best(ranking, query, limit, warn)
        else:
            matches = ranking.best(limit)
        presenter = Presenter(db, self.env)
        return [hits.hit(presenter, ranking, match) for match in matches]

    @explained
    def resume(
        self,
        query: str | None = None,
        cwd: Path | None = None,
        *,
        session: str | None = None,
        exclude: Iterable[str] = (),
        agent: str | None = None,
        budget: int = DEFAULT_BUDGET,
        probe: bool = False,
        verify: bool = False,
    ) -> Brief:
        """The brief of `session`, of the one that `query` describes, or else of the project's latest.

        A query looks in every project; if it does not single out one session, the brief is a question back.
        `cwd` defaults to the current folder. `exclude` names sessions not to pick. `budget` is in tokens
        of four characters. `probe` requests the session's URLs, and `verify` runs the project's configured
        verify command.
        """
        if budget < 1:
            raise UsageError("the budget must be at least 1 token")
        parsed = self._parse(query) if query else None
        db, project, scope = self._db, self._project(cwd), self._scope(agent, exclude)
        options = Options(budget, probe, verify, bool(backlog.size(db, project.excluded, 0)), self._notes)
        if session:
            return self._brief_of(
                sessions.find(db, session, project.excluded, agent), project, scope, options
            )
        if parsed and not parsed.only_goes_on:
            return self._answer(parsed, project, scope, options)
        if parsed and parsed.unfinished:
            unfinished = "unfinished AND NOT headless"
            for stored in scope.newest(db, project, project.folders(HERE, BESIDE), unfinished, limit=0):
                if not sessions.successor(db, stored):
                    return self._brief(choose.around(db, project, scope, stored), project, scope, options)
        return self._brief(choose.choose(db, project, scope), project, scope, options)

    def _parse(self, query: str) -> Query:
        from holdover.find.search.query import parse

        return parse(query, self.config.places.user_home)

    def _answer(self, query: Query, project: Project, scope: Scope, options: Options) -> Brief:
        from holdover.brief import asking, named
        from holdover.find.search import decide

        db, home = self._db, self.config.places.user_home
        everywhere = Field(db, scope, None, project.excluded)
        if query.points:
            decision = decide.Decision("needs_source")
        elif query.names_nothing:
            decision = decide.by_time(Field(db, scope, project.folders(HERE, BESIDE), ()), query)
            decision = decision if decision.works else decide.by_time(everywhere, query)
        else:
            decision = decide.by_words(everywhere, query)
        if decision.outcome != "found":
            options = options.replace(notes=options.notes + [BEHIND] * options.behind)
            return asking.question_back(Presenter(db, self.env), decision, options, home)
        (work,) = decision.works
        claims, folder = sessions.gist(db, work.matched).claims, folders.get(db, work.matched.cwd)
        found = decision.ranking.found if decision.ranking else []
        checks = [
            c for anchor, _ in found for c in named.checks(anchor, claims, folder, home, probe=options.probe)
        ]
        notes = [f"{check.detail}." for check in checks] + asking.about_match(db, decision)
        brief = self._brief_of(work.latest, project, scope, options.replace(notes=notes + options.notes))
        brief.checks += [check for check in checks if all(check.subject != c.subject for c in brief.checks)]
        return brief

    def _brief_of(self, stored: Stored, project: Project, scope: Scope, options: Options) -> Brief:
        """The brief of a session that may be another project's."""
        project = project if stored.cwd in project.tiers or not stored.cwd else self._project(stored.cwd)
        scope = scope.replace(agent=None, chat=stored.chat)
        choice = choose.around(self._db, project, scope, stored)
        choice.tier = None
        return self._brief(choice, project, scope, options)

    def _brief(self, choice: Choice, project: Project, scope: Scope, options: Options) -> Brief:
        db, stored, presenter = self._db, choice.session, Presenter(self._db, self.env)
        supporting = []
        if stored and stored.ending != "empty":
            nearby = project.folders(HERE, BESIDE) if stored.cwd in project.tiers else [stored.cwd or ""]
            field = Field(db, scope.replace(agent=None, without=[*scope.without, stored.id]), nearby, ())
            gist = sessions.gist(db, stored)
            ranking, matches = related.related(field, stored, gist)
            supporting = [hits.hit(presenter, ranking, match) for match in matches]
            if later := related.carried_on(field, stored, gist, matches):
                name = f'{sessions.short_id(db, later)}, "{shorten(later.title, 60)}", {ago(later.ended)}'
                note = f"A later session ({name}) carried on with the same files."
                options = options.replace(notes=[note, *options.notes])
        brief = Composer(presenter, self.config, project, options).brief(choice)
        brief.related = supporting
        return brief


def _moment(given: str | date | None) -> float | None:
    if given is None:
        return None
    from holdover.store.forget import moment

    return moment(given)
