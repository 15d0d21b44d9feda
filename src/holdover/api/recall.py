"""Finding a session again, and its brief."""

from __future__ import annotations

from holdover.api.core import Core, explained
from holdover.brief.compose import DEFAULT_BUDGET, Composer, Options
from holdover.errors import UsageError
from holdover.find import choose
from holdover.find.present import Presenter
from holdover.store import backlog, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from holdover.api.core import Path
    from holdover.model import Brief


class Recall(Core):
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
        """The brief of the project's latest session, or of `session`. `cwd` defaults to the current folder.

        `exclude` names sessions not to pick. `budget` is in tokens of four characters. `probe` requests
        the session's URLs, and `verify` runs the project's configured verify command.
        """
        if budget < 1:
            raise UsageError("the budget must be at least 1 token")
        db, project, scope = self._db, self._project(cwd), self._scope(agent, exclude)
        if query:
            raise UsageError("resume takes no query; use --session with an id from `holdover sessions`")
        if session:
            stored = sessions.find(db, session, project.excluded, agent)
            project = project if stored.cwd in project.tiers or not stored.cwd else self._project(stored.cwd)
            choice = choose.around(db, project, scope.replace(agent=None, chat=stored.chat), stored)
            choice.tier = None
        else:
            choice = choose.choose(db, project, scope)
        options = Options(budget, probe, verify, bool(backlog.size(db, project.excluded, 0)), self._notes)
        return Composer(Presenter(db, self.env), self.config, project, options).brief(choice)
