"""Which session a moment is about, and reading just enough to be sure of it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from holdover import agents
from holdover.agents.hooks import Moment
from holdover.brief import notes
from holdover.config import Config
from holdover.find import choose, recent
from holdover.find.choose import Candidates, Choice
from holdover.find.project import ABOVE, HERE, Project
from holdover.store import backlog, sessions, sources
from holdover.store.backlog import Waiting
from holdover.store.database import Database
from holdover.store.linked import link_what_is_due
from holdover.store.sync import Progress, Sync
from holdover.store.viewer import Viewer

MOST_LINKED = 40  # sessions; the detached process links the rest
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
        asker = Viewer.before_folders(config, moment.chat).without([moment.session])
        self.candidates = Candidates(project, asker, only)

    def concerns(self, waiting: Waiting) -> bool:
        return self.project.may_hold(waiting) and self.candidates.may_include(waiting.agent, waiting.id)

    def unread(self, db: Database) -> list[Waiting]:
        queue = backlog.waiting(db, self.candidates.viewer, folders=self._folders())
        return [waiting for waiting in queue if not waiting.subagent and self.concerns(waiting)]

    def _folders(self) -> list[str] | None:
        return self.project.folders()

    def catch_up(self, sync: NarrowSync) -> None:
        recent.catch_up(sync, self.candidates)

    def passed_over(self, db: Database, choice: Choice | None) -> list[str]:
        """A sentence for each kind of work that is newer than the choice, and was not read."""
        since = choice.session.ended if choice and choice.session else 0.0
        missed = sources.any_unreadable(
            db, self.project.folders(), since=since, other_than=self.moment.session
        )
        found = [MISSED] if missed else []
        return found + notes.on_forgotten(db, self.candidates, since)

    def choice(self, db: Database) -> Choice | None:
        link_what_is_due(db, self.project.folders(), MOST_LINKED)
        choice = choose.choose(db, self.candidates)
        return choice if choice.outcome == "found" and choice.tier != ABOVE else None


class LatestInChat(Latest):
    """The latest session that a chat may see, in any folder. Whose one is shows only once it is read."""

    def concerns(self, waiting: Waiting) -> bool:
        return self.candidates.may_include(waiting.agent, waiting.id)

    def _folders(self) -> None:
        return None

    def passed_over(self, db: Database, choice: Choice | None) -> list[str]:
        since = choice.session.ended if choice and choice.session else 0.0
        return notes.on_forgotten(db, self.candidates, since)

    def catch_up(self, sync: NarrowSync) -> None:
        sync.survey.everything()
        self.project.refresh(sync.db, sync.config)
        for waiting in self.unread(sync.db):
            found = choose.latest_anywhere(sync.db, self._first)
            if not found or found.headless or found.id == waiting.id or waiting.last > found.ended:
                sync.read([waiting])

    def choice(self, db: Database) -> Choice | None:
        link_what_is_due(db, most=MOST_LINKED)
        found = choose.latest_anywhere(db, self._first) or choose.latest_anywhere(db, self.candidates)
        return Choice("found", found, HERE) if found else None

    @property
    def _first(self) -> Candidates:
        """A conversation that was cleared comes before the owner's other work."""
        if self.moment.event != "clear":
            return self.candidates
        return replace(self.candidates, asker=replace(self.candidates.asker, owner_chats=()))


class Own(Latest):
    """The session that is calling."""

    def concerns(self, waiting: Waiting) -> bool:
        return (waiting.agent, waiting.id) == (self.agent, self.moment.session)

    def _folders(self) -> None:
        return None

    def passed_over(self, db: Database, choice: Choice | None) -> list[str]:
        return [FORGOTTEN] if sources.is_forgotten(db, self.agent, self.moment.session) else []

    def catch_up(self, sync: NarrowSync) -> None:
        db, survey, moment = sync.db, sync.survey, self.moment
        folders = sources.folders_of(db, self.agent, moment.session)
        if None in folders:
            survey.everything()
        else:
            survey.near([folder for folder in folders if folder is not None])
        if not sources.paths_of(db, self.agent, moment.session) and os.path.isfile(moment.transcript):
            survey.paths([moment.transcript])
        survey.parts(agents.load(self.agent), moment.session)
        self.project.refresh(db, sync.config)
        sync.read(self.unread(db))
        if moment.event == "compacted":
            self._read_its_thread(sync)

    def _read_its_thread(self, sync: NarrowSync) -> None:
        """The project's other sessions, if that is little. As a rule this session's start has read them."""
        sync.survey.near(self.project.folders())
        self.project.refresh(sync.db, sync.config)
        queue = backlog.waiting(sync.db, self.candidates.viewer, folders=self.project.folders())
        if sum(waiting.size for waiting in queue) <= recent.SMALL_BACKLOG:
            Sync.read(sync, queue)

    def choice(self, db: Database) -> Choice | None:
        link_what_is_due(db, self.project.folders(), MOST_LINKED)
        # It is told its own work even where the hook's call does not name its chat.
        viewer = replace(self.candidates.viewer, every_chat=True)
        stored = sessions.by_id(db, viewer, self.agent, self.moment.session)
        if stored and stored.ending != "empty" and not stored.subagent:
            return Choice("found", stored, HERE)
        return None


def of(agent: str, moment: Moment, project: Project, config: Config) -> Latest:
    kind = Own if moment.event in ("resume", "compacted") else LatestInChat if moment.chat else Latest
    return kind(agent, moment, project, config)
