"""A request -> a session's brief with what supports it, or a question back."""

from __future__ import annotations

from dataclasses import replace

from holdover.brief import asking, named
from holdover.brief.compose import Composer, Options
from holdover.brief.notes import on_forgotten
from holdover.brief.wording import ago, shorten
from holdover.config import Config
from holdover.find import choose
from holdover.find.choose import Choice, Scope
from holdover.find.present import Presenter
from holdover.find.project import BESIDE, HERE, Project
from holdover.find.search import hits, related
from holdover.find.search.decide import Decision
from holdover.find.search.field import Field, without_asker
from holdover.find.search.query import Query
from holdover.model import Brief
from holdover.store import folders, imported, sessions
from holdover.store.sessions import Stored


class Answerer:
    """Lives for one answer."""

    def __init__(
        self, presenter: Presenter, config: Config, project: Project, scope: Scope, options: Options
    ) -> None:
        self.db = presenter.db
        self.presenter = presenter
        self.config = config
        self.project = project
        self.scope = scope
        self.options = options

    def of_project(self, *, unfinished: bool) -> Brief:
        """Its latest session; or, if that is preferred and there is one, its latest unfinished session."""
        self.scope = without_asker(self.db, self.scope)
        db, project, scope = self.db, self.project, self.scope
        if unfinished:
            nearby = project.folders(HERE, BESIDE)
            for stored in scope.newest(
                db, project, nearby, f"unfinished AND NOT headless AND {imported.OWN}", limit=0
            ):
                if not sessions.successor(db, stored):
                    return self._brief(choose.around(db, project, scope, stored))
        choice = choose.choose(db, project, scope)
        since = choice.session.ended if choice.session and choice.outcome == "found" else 0.0
        self.options = replace(self.options, gaps=on_forgotten(db, project, scope, since))
        return self._brief(choice)

    def of_session(self, stored: Stored) -> Brief:
        if stored.cwd and stored.cwd not in self.project.tiers:
            here = imported.checkout_here(self.db, stored.cwd)
            self.project = Project(self.db, self.config, here or stored.cwd)
        self.scope = replace(self.scope, agent=None, chat=stored.chat)
        choice = choose.around(self.db, self.project, self.scope, stored)
        choice.tier = None
        return self._brief(choice)

    def of_query(self, query: Query) -> Brief:
        db, home, options = self.db, self.config.places.user_home, self.options
        self.scope = without_asker(db, self.scope)
        decision = self._decide(query)
        if decision.outcome != "found":
            options = replace(options, notes=options.general_notes())
            return asking.question_back(self.presenter, decision, options, home)
        (work,) = decision.works
        claims, folder = sessions.digest(db, work.matched).claims, folders.get(db, work.matched.cwd)
        checks = [
            check
            for anchor, _ in (decision.ranking.found if decision.ranking else ())
            for check in named.checks(anchor, claims, folder, home, probe=options.probe)
        ]
        self._say(*(f"{check.detail}." for check in checks), *asking.about_match(db, decision))
        brief = self.of_session(work.latest)
        brief.checks += [check for check in checks if all(check.subject != c.subject for c in brief.checks)]
        return brief

    def _decide(self, query: Query) -> Decision:
        from holdover.find.search import decide

        if query.points:
            return decide.Decision("needs_source")
        everywhere = Field(self.db, self.scope, None, self.project.excluded)
        if not query.names_nothing:
            return decide.by_words(everywhere, query)
        here = decide.by_time(Field(self.db, self.scope, self.project.folders(HERE, BESIDE), ()), query)
        return here if here.works else decide.by_time(everywhere, query)

    def _brief(self, choice: Choice) -> Brief:
        db, stored, project = self.db, choice.session, self.project
        supporting = []
        if stored and stored.ending != "empty":
            others = replace(self.scope, agent=None, without=[*self.scope.without, stored.id])
            nearby = project.folders(HERE, BESIDE) if stored.cwd in project.tiers else [stored.cwd or ""]
            field, digest = Field(db, others, nearby, ()), sessions.digest(db, stored)
            ranking, matches = related.related(field, stored, digest)
            supporting = [hits.hit(self.presenter, ranking, match) for match in matches]
            if later := related.carried_on(field, stored, digest, matches):
                name = f'{sessions.short_id(db, later)}, "{shorten(later.title, 60)}", {ago(later.ended)}'
                self._say(f"A later session ({name}) carried on with the same files.")
        choice.dropped = self.scope.without
        brief = Composer(self.presenter, self.config, project, self.options).brief(choice)
        brief.related = supporting
        return brief

    def _say(self, *notes: str) -> None:
        self.options = replace(self.options, notes=[*notes, *self.options.notes])
