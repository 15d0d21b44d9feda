"""A hook's look at the store: catching up against the clock, and checking what a session claims."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from holdover import agents
from holdover.agents.base import Env
from holdover.agents.hooks import Moment
from holdover.brief.checks import Findings
from holdover.brief.compose import Composer, Options
from holdover.brief.inputs import Aside, BriefInput
from holdover.brief.notes import RUNNING
from holdover.brief.thread import so_far
from holdover.brief.wording import Wording
from holdover.config import Config
from holdover.errors import StoreError
from holdover.find import recent
from holdover.find.choose import Choice
from holdover.find.present import Presenter
from holdover.find.project import HERE, Project
from holdover.handoff import start
from holdover.handoff.flagfile import Folders
from holdover.hook import target
from holdover.hook.clock import Clock, Late
from holdover.keep import review
from holdover.store import backlog, sessions, threads
from holdover.store.backlog import Waiting
from holdover.store.database import LOCKED, Database, explain, obstacle
from holdover.store.opening import StandIn, open_store, scratch_of
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED, Viewer

TIMEOUT = 0.15  # seconds to wait for a writer that shows no progress
TAIL_ONLY = "Only the end of this session was read, as it is too long to index in time."
NOT_INDEXED = "Newer work may be missing: nothing is indexed while Holdover's settings hold a mistake."
NO_TIME = "The last session could not be read in time; `holdover resume` gives its brief."
NOT_CHECKED = "Nothing was checked against the repository: there was no time."


class Look:
    """`db` is the `store`, or else a scratch store of what could not be saved, whose events are not `cited`.

    `wants_sync` is set when there is more to index than a hook has time for, or a session to keep.
    """

    def __init__(self, agent: str, moment: Moment, config: Config, env: Env, clock: Clock) -> None:
        self.agent = agent
        self.moment = moment
        self.config = config
        self.env = env
        self.clock = clock
        self.limits = clock.limits
        self.wants_sync = False
        self.has_caught_up = False
        self.cited = True
        self.warnings: list[str] = []  # for the user
        self.gaps: list[str] = []  # newer work that the brief may lack
        self._behind = False
        self._notes: list[Aside] = []

    @contextmanager
    def opened(self, cwd: str) -> Iterator[None]:
        self.db = self.store = self._open()
        try:
            self.project = Project(self.db, self.config, cwd)
            self.wanted = target.of(self.agent, self.moment, self.project, self.config)
            yield
        except sqlite3.Error as error:
            raise explain(error, self.config.places.store) from error
        finally:
            self.store.close()
            self.db.close()

    def presenter(self) -> Presenter:
        return Presenter(self.db, self.env)

    def back_to_store(self) -> None:
        """Give up what could only be read into memory."""
        if self.db is not self.store:
            self.db.close()
            self.db, self.cited, self._notes = self.store, True, []

    def _open(self) -> Database:
        db = open_store(self.config.places.store, TIMEOUT)
        db.deadline = time.monotonic() + self.limits.lock_wait
        db.write_little()
        if isinstance(db, StandIn) and db.is_copy:  # perhaps of an older format
            db.unsealed(lambda: review.catch_up(db))
        return db

    def choose(self, wanted: target.Latest) -> Choice | None:
        self.has_caught_up = True
        if "exclude" in self.config.unread:
            self.gaps.append(NOT_INDEXED)
            return wanted.choice(self.db)
        sync = target.NarrowSync(self.db, self.config, self.env)
        sync.wanted = wanted.concerns
        try:
            with self.clock.until(self.limits.index, self.limits.index_work):
                wanted.catch_up(sync)
        except (StoreError, sqlite3.Error) as error:
            if not (found := obstacle(error)):
                raise
            if found != LOCKED:  # which passes by itself
                self.warnings.append(f"The store is {found}, so nothing new is saved.")
        except Late:
            pass
        else:
            if backlog.size(self.db, wanted.candidates.viewer, 0):
                self._behind = bool(wanted.unread(self.db))
                most = recent.SMALL_BACKLOG
                self.wants_sync = self._behind or backlog.size(self.db, wanted.candidates.viewer, most) > most
            choice = wanted.choice(self.db)
            self.wants_sync = self.wants_sync or threads.any_due(self.db)
            self._admit_gaps(wanted.passed_over(self.db, choice))
            return choice
        self.wants_sync = True
        self.db.connection.rollback()
        try:
            with self.clock.until(self.limits.fallback_index):
                return self._choose_in_memory(wanted)
        except Late:  # the memories and the flags are still worth telling
            self.warnings.append(NO_TIME)
            return None

    def _admit_gaps(self, gaps: list[str]) -> None:
        self.gaps += gaps
        self.warnings += gaps

    def _choose_in_memory(self, wanted: target.Latest) -> Choice | None:
        """The better of the store's choice and that among what it has not read, which then replaces it."""
        from holdover.hook.fallback import Ends  # late: it loads the whole indexer

        self.project.refresh(self.db, self.config)
        known, scratch = wanted.choice(self.db), scratch_of(self.db)
        sync = target.NarrowSync(scratch, self.config, self.env)
        sync.stream = ends = Ends()
        sync.wanted = lambda waiting: wanted.concerns(waiting) and _could_beat(waiting, known)
        if known and known.session:
            sync.survey.parts(agents.of_session(known.session.agent), known.session.id)
        # The newest folders come first, so a short look usually finds it.
        short_look = time.monotonic() + self.limits.first_survey
        for deadline in (short_look, self.clock.at(self.limits.fallback_survey)):
            sync.survey.deadline, sync.survey.complete = deadline, True
            wanted.catch_up(sync)
            if (fresh := wanted.choice(scratch)) or sync.survey.complete:
                break
        self._behind = not sync.survey.complete or bool(wanted.unread(scratch))
        if fresh and fresh.session and (known is None or _rank(fresh) <= _rank(known)):
            self.db, self.cited = scratch, False
            self._admit_gaps(wanted.passed_over(scratch, fresh))
            if fresh.session.id in ends.shortened:
                self._notes.append(Aside(TAIL_ONLY, urgent=True))
            return fresh
        unseen = ends.shortened & sessions.empty_ids(scratch, UNRESTRICTED)
        self._admit_gaps(wanted.passed_over(scratch, known))
        scratch.close()
        if unseen or not sync.survey.complete:
            raise Late  # there may be a newer session in what was not looked at
        return known

    def is_left(self, stored: Stored) -> bool:
        """An agent holds a session open after the user has cleared it, or a usage limit has stopped it."""
        stop = sessions.digest(self.db, stored).stop
        cleared = self.moment.event == "clear" and stored.agent == self.agent
        cleared = cleared and stored.id not in self.moment.beside
        cause = stop and stop.cause
        return cause == "limit" or (cleared and cause not in ("killed", "unanswered"))

    def checked(self, choice: Choice, stored: Stored) -> BriefInput:
        # A slow git then costs its own checks, and not the others.
        seconds = min(self.limits.git_wait, self.clock.at(self.limits.checks) - time.monotonic() - 0.05)
        folders = Folders(self.config, self.env, bool(self.env.get("HOLDOVER_HOME")))
        flags, _ = start.pending(folders, self.project.real, self.moment.chat)
        options = Options(seconds=seconds, behind=self._behind, flags=flags)
        composer = Composer(self.presenter(), self.config, self.project, self._viewer(stored), options)
        try:
            with self.clock.until(self.limits.checks):
                inputs = composer.inputs(choice, stored)
        except Late:
            self._notes.append(Aside(NOT_CHECKED, urgent=True))
            return self.unchecked(stored)
        if inputs.session.status == "active" and self.is_left(stored):
            inputs.notes = [note for note in inputs.notes if note is not RUNNING]
        inputs.notes += self._notes
        return inputs

    def unchecked(self, stored: Stored) -> BriefInput:
        digest = sessions.digest(self.db, stored)
        wording = Wording(digest.claims.cwd, self.config.places.user_home)
        thread = so_far(self.db, self._viewer(stored), stored, digest)
        session = self.presenter().session(stored)
        return BriefInput(
            session, stored.ended, digest, Findings(), wording, notes=self._notes, thread=thread
        )

    def _viewer(self, stored: Stored) -> Viewer:
        """A session is told its own chat's work, even where the hook's call does not name that chat."""
        viewer = self.wanted.candidates.viewer
        return replace(viewer, chat=stored.chat) if stored.id == self.moment.session else viewer


def _rank(choice: Choice) -> tuple[int, bool, float]:
    assert choice.session
    return choice.tier or HERE, choice.session.headless, -choice.session.ended


def _could_beat(waiting: Waiting, known: Choice | None) -> bool:
    if known is None or known.session is None or known.session.id == waiting.id:
        return True
    return (HERE, waiting.headless, -waiting.last) < _rank(known)
