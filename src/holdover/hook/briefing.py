"""What a context that is just beginning is told, and what a prompt is."""

from __future__ import annotations

import os
import sqlite3
import time
from dataclasses import replace

from holdover import agents
from holdover.agents.base import Env
from holdover.agents.hooks import Answer, Moment
from holdover.brief import for_agent, handover, steps
from holdover.brief.checks import Findings
from holdover.brief.compose import Composer, Options
from holdover.brief.inputs import BriefInput, Note, OtherThread
from holdover.brief.loops import Loops
from holdover.brief.notes import RUNNING, on_arrival
from holdover.brief.thread import so_far
from holdover.brief.wording import Wording
from holdover.config import Config
from holdover.errors import StoreError
from holdover.find import recent
from holdover.find.choose import Choice, around
from holdover.find.present import Presenter
from holdover.find.project import HERE, Project
from holdover.hook import quiet, target
from holdover.hook.clock import Clock, Late
from holdover.hook.told import Told
from holdover.keep import due, review
from holdover.keep.recall import Recalled
from holdover.keep.scope import MemoryScope
from holdover.model import Line, Loop
from holdover.store import backlog, imported, loops, memories, sessions, threads
from holdover.store.backlog import Waiting
from holdover.store.database import LOCKED, Database, explain, obstacle
from holdover.store.opening import StandIn, open_store, scratch_of
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED, Viewer
from holdover.threads import opening

MAX_AGE = 7 * 86400
TIMEOUT = 0.15  # seconds to wait for a writer that shows no progress
TAIL_ONLY = "Only the end of this session was read, as it is too long to index in time."
NOT_INDEXED = "Newer work may be missing: nothing is indexed while Holdover's settings hold a mistake."
NO_TIME = "The last session could not be read in time; `holdover resume` gives its brief."
NOT_CHECKED = "Nothing was checked against the repository: there was no time."


class Briefing:
    """`wants_sync` is set when there is more to index than a hook has time for, or a session to keep.

    `known` is what the session had been told before this call, and `told` what it has been told after it.
    """

    def __init__(
        self, agent: str, moment: Moment, config: Config, env: Env, clock: Clock, known: Told | None
    ) -> None:
        self.agent = agent
        self.moment = moment
        self.config = config
        self.env = env
        self.clock = clock
        self.limits = clock.limits
        self.known = known
        self.told = known or Told()
        self.wants_sync = False
        self.flags: list[str] = []
        self.warnings: list[str] = []  # for the user
        self._behind = False
        self._cited = True
        self._notes: list[Note] = []
        self._gaps: list[str] = []  # newer work that the brief may lack

    def answer(self) -> Answer | None:
        moment, data = self.moment, self.config.places.data
        cwd = moment.cwd or os.getcwd()
        if moment.event in ("start", "clear") and not moment.chat:
            handed = handover.claim(data, self.agent, cwd)
            if handed is not None:
                self.told = Told()
                return Answer(handed, "Holdover: handed over the brief.") if handed else None
        self.db = self.store = self._open()
        try:
            self.project = Project(self.db, self.config, cwd)
            self.wanted = target.of(self.agent, moment, self.project, self.config)
            told = self._at_prompt() if moment.event == "prompt" else self._at_boundary()
        except sqlite3.Error as error:
            raise explain(error, self.config.places.store) from error
        finally:
            self.store.close()
            self.db.close()
        told = for_agent.with_flags(told, self.flags)
        if told is None:
            return None
        tokens = self.config.section("inject").get("budget")
        return Answer(told.wrapped(tokens, cited=self._cited), told.message)

    def _at_boundary(self) -> for_agent.Told | None:
        moment = self.moment
        choice, told = self._choose(self.wanted), None
        if moment.event in ("resume", "compacted"):
            has_begun = choice is not None or moment.event == "compacted"
            held = self.told.threads if moment.event == "resume" else ()
            self.told = self.told._replace(waiting=not has_begun, threads=held)
        # The memories are the real store's, even after a fallback, and they are read lazily.
        recalled = Recalled(MemoryScope(self.store, self.config, self.project, moment.chat))
        if choice and choice.session:
            told = self._tell(choice, choice.session)
            recalled.check_session(self.db, choice.session)
            self._keep_if_missed(choice.passed_over or choice.session)
        if moment.prompt and self.told.waiting:
            told = self._at_first_prompt(choice) or told
        told = for_agent.with_gaps(told, self._gaps)
        return told if moment.event == "resume" else recalled.added_to(told)  # that context has them already

    def _at_prompt(self) -> for_agent.Told | None:
        from holdover.hook import prompting

        prompt = self.moment.prompt
        is_first = self.known.waiting if self.known else not self._has_begun()
        if is_first:
            return for_agent.with_gaps(self._at_first_prompt(self._choose(self.wanted)), self._gaps)
        if not quiet.asks_for_other_work(prompt):
            return None
        self._choose(self.wanted)
        own = sessions.by_id(self.db, UNRESTRICTED, self.agent, self.moment.session)
        own_thread = threads.id_of(self.db, own) if own else None
        fitting = prompting.threads_asked_for(
            self.db, self.wanted.candidates, prompt, self.config.places.user_home
        )
        if any(threads.id_of(self.db, stored) == own_thread for stored in fitting):
            return None
        return self._tell_fitting(fitting)

    def _has_begun(self) -> bool:
        """For a session whose start was not noted: whether it has had a reply."""
        own = target.Own(self.agent, self.moment, self.project, self.config)
        choice, self._gaps, self.warnings = self._choose(own), [], []
        if self.db is not self.store:
            self.db.close()
            self.db, self._cited = self.store, True
        return bool(choice and choice.session and choice.session.events > choice.session.prompts)

    def _at_first_prompt(self, likeliest: Choice | None) -> for_agent.Told | None:
        from holdover.hook import prompting

        prompt = self.moment.prompt
        if for_agent.TAG in prompt[:100]:  # `resume --in` has put a brief there
            prompt = ""
        read = opening.read(prompt)
        self.told = self.told._replace(waiting=bool(prompt) and read.manner == "greeting")
        if read.manner == "greeting":
            return None
        presenter = Presenter(self.db, self.env)
        fitting = prompting.threads_of_first(
            self.db,
            self.wanted.candidates,
            prompt,
            self.config.places.user_home,
            left=self.told.left,
            scripted=self.moment.headless,
            is_running=lambda stored: presenter.is_running(stored) and not self._is_left(stored),
        )
        latest = likeliest and likeliest.session
        if not fitting and latest and read.manner == "goes_on" and not threads.cues(self.db, latest.number):
            fitting = [latest]  # it could not be linked, as the store is locked
        if len(fitting) == 1 and self.db is self.store:
            prompting.note_briefing(self.db, self.agent, self.moment.session, fitting[0])
        return self._tell_fitting(fitting)

    def _tell_fitting(self, fitting: list[Stored]) -> for_agent.Told | None:
        presenter = Presenter(self.db, self.env)
        if not fitting or any(threads.id_of(self.db, stored) in self.told.threads for stored in fitting):
            return None
        if len(fitting) > 1:
            return for_agent.which(
                [OtherThread(presenter.session(stored), stored.ended) for stored in fitting]
            )
        (stored,) = fitting
        choice = Choice("found", stored, self.project.tiers.get(stored.cwd or ""))
        inputs = self._checked(presenter, choice, stored)
        if (
            inputs.digest.plan and stored.id in self.moment.prompt
        ):  # which hands on the plan, and names its maker
            inputs.digest.plan.status, inputs.digest.stop = "approved", None
            return self._whole(inputs, step=Line("Carry out the plan in the prompt.", None), taken_up=True)
        return self._whole(inputs, taken_up=True)

    def _whole(
        self, inputs: BriefInput, *, step: Line | None = None, taken_up: bool = False
    ) -> for_agent.Told:
        self._hold(inputs)
        return for_agent.whole(inputs, step or steps.next_step(inputs), taken_up=taken_up)

    def _hold(self, inputs: BriefInput) -> None:
        if inputs.thread.id:
            self.told = self.told._replace(threads=(*self.told.threads, inputs.thread.id))

    def flags_alone(self) -> str | None:
        """What can still be told when `answer` has failed."""
        told = for_agent.with_flags(None, self.flags)
        return told.wrapped() if told else None

    def _open(self) -> Database:
        db = open_store(self.config.places.store, TIMEOUT)
        db.deadline = time.monotonic() + self.limits.lock_wait
        db.write_little()
        if isinstance(db, StandIn) and db.is_copy:  # perhaps of an older format
            db.unsealed(lambda: review.catch_up(db))
        return db

    def _choose(self, wanted: target.Latest) -> Choice | None:
        if "exclude" in self.config.unread:
            self._gaps.append(NOT_INDEXED)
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
        self._gaps += gaps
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
            self.db, self._cited = scratch, False
            self._admit_gaps(wanted.passed_over(scratch, fresh))
            if fresh.session.id in ends.shortened:
                self._notes.append(Note(TAIL_ONLY, urgent=True))
            return fresh
        unseen = ends.shortened & sessions.empty_ids(scratch, UNRESTRICTED)
        self._admit_gaps(wanted.passed_over(scratch, known))
        scratch.close()
        if unseen or not sync.survey.complete:
            raise Late  # there may be a newer session in what was not looked at
        return known

    def _tell(self, choice: Choice, stored: Stored) -> for_agent.Told | None:
        event, inject = self.moment.event, self.config.section("inject")
        presenter = Presenter(self.db, self.env)
        if event == "compacted":
            inputs = self._unchecked(presenter, stored)
            self._hold(inputs)
            return for_agent.after_compaction(inputs)
        if event == "resume":
            return for_agent.changes(self._checked(presenter, choice, stored))
        most = inject.get("max_age", MAX_AGE)
        if self.moment.prompts_follow and inject.get("mode") != "always":
            return for_agent.open_threads(self._open_threads(presenter, choice, stored, most))
        if own_window := self._of_this_window():
            choice, stored = around(self.db, self.wanted.candidates, own_window), own_window
        if inject.get("mode") == "always":
            return self._whole(self._checked(presenter, choice, stored))
        session = presenter.session(stored)
        if session.status == "active" and not self._is_left(stored):
            return for_agent.mention(session, stored.ended, f"It is still running in {stored.agent}.")
        whose = on_arrival(arrival) if (arrival := imported.get(self.db, stored.number)) else ""
        if most is not None and time.time() - stored.ended > most:
            return for_agent.mention(session, stored.ended, f"{whose} It is too old to be briefed unasked.")
        inputs = self._checked(presenter, choice, stored)
        return for_agent.finished(inputs, whose) or self._whole(inputs)

    def _of_this_window(self) -> Stored | None:
        """After a clear: where the work that this window had stands."""
        left = self.told.left and sessions.by_id(
            self.db, self.wanted.candidates.viewer, self.agent, self.told.left
        )
        if not left or threads.weight(self.db, left) != "work" or left.ending == "empty":
            return None
        return threads.head(self.db, self.wanted.candidates.viewer, left)

    def _open_threads(
        self, presenter: Presenter, choice: Choice, stored: Stored, most: float | None
    ) -> list[Loop]:
        heads = [
            each for each in (stored, *choice.threads) if most is None or time.time() - each.ended <= most
        ]
        with Loops(presenter, self.config, self.wanted.candidates.viewer, self.limits.git_wait) as every:
            return [
                loop
                for each in heads
                if loops.filed(self.db, each)[0] != "dismissed" and (loop := every.of(each))
            ]

    def _keep_if_missed(self, stored: Stored) -> None:
        """An agent that is killed calls no hook at its end."""
        if self.moment.event == "resume" or not memories.is_due(self.db, stored):
            return
        if stored.headless and not self.config.section("inject").get("headless"):
            return
        if self.moment.event == "start" and Presenter(self.db, self.env).session(stored).status == "active":
            return
        try:
            due.add(self.config.places.data, stored.agent, stored.id)
        except OSError:
            return  # it stays due, for a start that can write
        self.wants_sync = True

    def _is_left(self, stored: Stored) -> bool:
        """An agent holds a session open after the user has cleared it, or a usage limit has stopped it."""
        stop = sessions.digest(self.db, stored).stop
        cleared = self.moment.event == "clear" and stored.agent == self.agent
        cleared = cleared and stored.id not in self.moment.beside
        cause = stop and stop.cause
        return cause == "limit" or (cleared and cause not in ("killed", "unanswered"))

    def _checked(self, presenter: Presenter, choice: Choice, stored: Stored) -> BriefInput:
        # A slow git then costs its own checks, and not the others.
        seconds = min(self.limits.git_wait, self.clock.at(self.limits.checks) - time.monotonic() - 0.05)
        options = Options(seconds=seconds, behind=self._behind)
        composer = Composer(presenter, self.config, self.project, self._viewer(stored), options)
        try:
            with self.clock.until(self.limits.checks):
                inputs = composer.inputs(choice, stored)
        except Late:
            self._notes.append(Note(NOT_CHECKED, urgent=True))
            return self._unchecked(presenter, stored)
        if inputs.session.status == "active" and self._is_left(stored):
            inputs.notes = [note for note in inputs.notes if note is not RUNNING]
        inputs.notes += self._notes
        return inputs

    def _unchecked(self, presenter: Presenter, stored: Stored) -> BriefInput:
        digest = sessions.digest(self.db, stored)
        wording = Wording(digest.claims.cwd, self.config.places.user_home)
        thread = so_far(self.db, self._viewer(stored), stored, digest)
        session = presenter.session(stored)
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
