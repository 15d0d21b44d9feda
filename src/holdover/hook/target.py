"""Which session a moment is about, and reading just enough to be sure of it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from holdover import agents
from holdover.agents.hooks import Moment
from holdover.brief import notes
from holdover.config import Config
from holdover.find import choose, recent
from holdover.find.choose import Choice, Scope
from holdover.find.project import ABOVE, HERE, Project
from holdover.store import backlog, sessions
from holdover.store.backlog import Waiting
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.sync import Progress, Sync

MISSED = "A newer session could not be read; `holdover sync --problems` says why."
FORGOTTEN = "This session was forgotten, so no brief will hold what is done in it. A new session is indexed."


class NarrowSync(Sync):
    """Reads only what is `wanted`. Loading the readers for anything else would double the hook's cost."""

    wanted: Callable[[Waiting], bool]

    def read(self, queue: Sequence[Waiting], progress: Progress | None = None) -> None:
        super().read([waiting for waiting in queue if self.wanted(waiting)], progress)


class Latest:
    """The project's latest session, other than the one that is starting."""

    def __init__(self, agent: str, moment: Moment, project: Project, config: Config) -> None:
        self.agent = agent
        self.moment = moment
        self.project = project
        only = None if config.is_owner(moment.chat) else agent
        self.scope = Scope(only, [moment.session], moment.chat, config.owner_chats)

    def concerns(self, waiting: Waiting) -> bool:
        return waiting.cwd in self.project.tiers and self.scope.admits(waiting.agent, waiting.id)

    def unread(self, db: Database) -> list[Waiting]:
        queue = backlog.waiting(db, self.project.excluded, folders=self._folders())
        return [waiting for waiting in queue if not waiting.subagent and self.concerns(waiting)]

    def _folders(self) -> list[str] | None:
        return self.project.folders()

    def catch_up(self, sync: NarrowSync) -> None:
        recent.catch_up(sync, self.project, self.scope)

    def passed_over(self, db: Database, choice: Choice | None) -> list[str]:
        """A sentence for each kind of work that is newer than the choice, and was not read."""
        since = choice.session.ended if choice and choice.session else 0.0
        sql = """SELECT 1 FROM sources WHERE cwd IN (SELECT value FROM json_each(?)) AND error NOT NULL
            AND last > ? AND session != ? AND parent IS NULL AND NOT gone"""
        values = json.dumps(self.project.folders()), since, self.moment.session
        found = [MISSED] if db.value(sql, *values) else []
        return found + notes.on_forgotten(db, self.project, self.scope, since)

    def choice(self, db: Database) -> Choice | None:
        choice = choose.choose(db, self.project, self.scope)
        return choice if choice.outcome == "found" and choice.tier != ABOVE else None


class LatestInChat(Latest):
    """The latest session that a chat may see, in any folder. Whose one is shows only once it is read."""

    def concerns(self, waiting: Waiting) -> bool:
        return self.scope.admits(waiting.agent, waiting.id)

    def _folders(self) -> None:
        return None

    def passed_over(self, db: Database, choice: Choice | None) -> list[str]:
        since = choice.session.ended if choice and choice.session else 0.0
        return notes.on_forgotten(db, self.project, self.scope, since)

    def catch_up(self, sync: NarrowSync) -> None:
        sync.survey.everything()
        self.project.refresh(sync.db, sync.config)
        for waiting in self.unread(sync.db):
            found = self._latest(sync.db, self._first)
            if not found or found.headless or found.id == waiting.id or waiting.last > found.ended:
                sync.read([waiting])

    def choice(self, db: Database) -> Choice | None:
        found = self._latest(db, self._first) or self._latest(db, self.scope)
        return Choice("found", found, HERE) if found else None

    @property
    def _first(self) -> Scope:
        """A conversation that was cleared comes before the owner's other work."""
        return replace(self.scope, owner_chats=[]) if self.moment.event == "clear" else self.scope

    def _latest(self, db: Database, scope: Scope) -> Stored | None:
        return choose.latest_anywhere(db, self.project, scope)


class Own(Latest):
    """The session that is calling."""

    def concerns(self, waiting: Waiting) -> bool:
        return (waiting.agent, waiting.id) == (self.agent, self.moment.session)

    def _folders(self) -> None:
        return None

    def passed_over(self, db: Database, choice: Choice | None) -> list[str]:
        sql = "SELECT 1 FROM forgotten WHERE id = ? AND agent = ?"
        return [FORGOTTEN] if db.value(sql, self.moment.session, self.agent) else []

    def catch_up(self, sync: NarrowSync) -> None:
        db, survey, moment = sync.db, sync.survey, self.moment
        sql = "SELECT cwd FROM sources WHERE session = ? AND +agent = ?"
        folders = [cwd for (cwd,) in db.rows(sql, moment.session, self.agent)]
        if None in folders:
            survey.everything()
        else:
            survey.near(folders)
        if not db.rows(sql, moment.session, self.agent) and os.path.isfile(moment.transcript):
            survey.paths([moment.transcript])
        survey.parts(agents.load(self.agent), moment.session)
        self.project.refresh(db, sync.config)
        sync.read(self.unread(db))

    def choice(self, db: Database) -> Choice | None:
        for stored in sessions.where(db, "id = ? AND agent = ?", self.moment.session, self.agent):
            if stored.ending != "empty" and not stored.subagent and stored.cwd not in self.project.excluded:
                return Choice("found", stored, HERE)
        return None


def of(agent: str, moment: Moment, project: Project, config: Config) -> Latest:
    kind = Own if moment.event in ("resume", "compacted") else LatestInChat if moment.chat else Latest
    return kind(agent, moment, project, config)
