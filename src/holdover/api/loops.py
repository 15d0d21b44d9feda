"""Open loops. Every start-up loads this, so the work is imported late."""

from __future__ import annotations

from itertools import islice

from holdover.api.core import Core, Path, explained
from holdover.brief.loops import Loops
from holdover.errors import HoldoverError, UsageError
from holdover.find.present import Presenter
from holdover.model import Loop
from holdover.store import folders, loops, sessions

GIT_SECONDS = 10.0


class OpenLoops(Core):
    @explained
    def loops(
        self, cwd: Path | None = None, *, dismissed: bool = False, limit: int = 0, agent: str | None = None
    ) -> list[Loop]:
        """A project's open loops, or every project's, newest first; or else the `dismissed` ones."""
        if limit < 0:
            raise UsageError("the limit must be 0 (no limit) or more")
        agent, may_see = self._agent(agent), self._may_see()
        within = None if cwd is None else set(self._project(cwd).folders())
        with Loops(Presenter(self._db, self.env), self.config, GIT_SECONDS) as every:
            found = (
                loop
                for stored, loop in every.newest(state="dismissed" if dismissed else "open", within=within)
                if agent in (None, stored.agent) and may_see(stored.chat)
            )
            return list(islice(found, min(limit, 2**31 - 1) or None))

    @explained
    def dismiss_loop(self, session: str) -> Loop:
        """Take a session off the open loops, until it has new activity."""
        return self._file_loop(session, "dismissed")

    @explained
    def restore_loop(self, session: str) -> Loop:
        """Undo a dismissal."""
        return self._file_loop(session, "open")

    def _file_loop(self, session: str, state: str) -> Loop:
        db = self._db
        stored = self._session(session, folders.excluded(db, self.config))
        with Loops(Presenter(db, self.env), self.config, GIT_SECONDS) as every:
            loop = every.of(stored)
        if loop is None:
            raise HoldoverError(f"session {sessions.short_id(db, stored)} has left nothing open")
        with db.writing(durably=True):
            loops.set_state(db, stored, state)
        return loop
