"""Open loops: what threads wait for, less what later work or the live state has settled."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterator
from dataclasses import replace

from holdover.brief import steps
from holdover.brief.checks.leftovers import Leftovers
from holdover.brief.compose import public_thread
from holdover.brief.inputs import BriefInput
from holdover.brief.thread import left_by_earlier, so_far
from holdover.brief.wording import Wording
from holdover.config import Config
from holdover.digest import questions
from holdover.digest.model import Digest, Failure
from holdover.find.present import Presenter
from holdover.model import Loop, Need, Thread
from holdover.store import loops, sessions, threads
from holdover.store.database import Database
from holdover.store.loops import Cursor
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer

NEEDS: tuple[Need, ...] = ("question", "cut_off", "failing", "uncommitted")
NEXT, LATEST = 5, 3  # how many of a folder's later sessions are looked at, from either end


class Loops:
    """Lives for one answer, in a `with` block, at whose end the store learns which loops have closed."""

    def __init__(self, presenter: Presenter, config: Config, viewer: Viewer, seconds: float) -> None:
        self.db = presenter.db
        self.presenter = presenter
        self.home = config.places.user_home
        self.viewer = viewer
        self._leftovers = Leftovers(seconds)
        self._digests: dict[int, Digest] = {}
        self._revised: list[tuple[Stored, Need | None]] = []

    def __enter__(self) -> Loops:
        return self

    def __exit__(self, *_: object) -> None:
        self._record()

    def newest(
        self,
        needs: Collection[Need] = NEEDS,
        *,
        state: str = "open",
        before: Cursor = loops.START,
        within: Collection[str] | None = None,
    ) -> Iterator[tuple[Stored, Loop]]:
        """Those that have one of these needs, newest first."""
        self._record()  # a loop whose need has changed is found under the new one
        filed = [loops.newest(self.db, self.viewer, state, need, before, within) for need in needs]
        for stored in heapq.merge(*filed, key=lambda stored: (stored.ended, stored.number), reverse=True):
            if (loop := self.of(stored)) and loop.need in needs:
                yield stored, loop

    def of(self, stored: Stored) -> Loop | None:
        """The session as a loop, unless it has closed, or its agent is at work on it this minute."""
        state, filed_under = loops.filed(self.db, stored)
        if state == "closed":
            return None
        if not threads.is_head(self.db, stored):
            self._revised.append((stored, None))
            return None
        inputs = self.inputs(stored)
        digest, found = inputs.digest, inputs.findings
        need = need_of(self.db, stored, inputs)
        if need is None and found.here and found.uncommitted is None:
            return None  # git did not answer, so look again next time
        if need != filed_under:
            self._revised.append((stored, need))
        session = inputs.session
        is_at_work = (
            session.status == "active" and digest.stop and digest.stop.cause in ("killed", "unanswered")
        )
        if need is None or is_at_work:
            return None
        thread = public_thread(inputs, step := steps.next_step(inputs), is_open=True)
        named = replace(session, title=thread.title)
        return Loop(**vars(named), need=need, next_step=thread.next_step or step, question=thread.question)

    def thread(self, stored: Stored) -> Thread:
        """The thread that stands at this session."""
        inputs = self.inputs(stored)
        return public_thread(inputs, steps.next_step(inputs), is_open=is_open(self.db, stored, inputs))

    def inputs(self, stored: Stored) -> BriefInput:
        """As for a brief, but with only the one check that can be made for many sessions at once."""
        digest = _less_later_work(
            self._digest(stored), [self._digest(other) for other in self._later(stored)]
        )
        thread = so_far(self.db, self.viewer, stored, digest)
        return BriefInput(
            self.presenter.session(stored),
            stored.ended,
            digest,
            self._leftovers.findings(digest.claims),
            Wording(digest.claims.cwd, self.home),
            thread=thread,
            earlier_uncommitted=left_by_earlier(thread, digest, self._leftovers),
        )

    def _later(self, stored: Stored) -> list[Stored]:
        """Some of the sessions that ended later in the same folder, the earliest first."""
        first = sessions.later_in_folder(self.db, self.viewer, stored, NEXT)
        last = sessions.later_in_folder(self.db, self.viewer, stored, LATEST, latest_first=True)
        found = {other.number: other for other in first + last}
        return sorted(found.values(), key=lambda other: other.ended)

    def _digest(self, stored: Stored) -> Digest:
        if stored.number not in self._digests:
            if len(self._digests) > 500:
                self._digests.clear()
            self._digests[stored.number] = sessions.digest(self.db, stored)
        return self._digests[stored.number]

    def _record(self) -> None:
        if self._revised:
            loops.revise(self.db.path, self._revised)
            self._revised = []


def need_of(db: Database, stored: Stored, inputs: BriefInput) -> Need | None:
    """What the thread waits for, if it stands at this session."""
    digest, found = inputs.digest, inputs.findings
    is_asking = digest.question and not questions.offers_more(digest.question.text)
    if is_asking or (digest.plan and digest.plan.status == "proposed"):
        return "question"
    if digest.stop and digest.weight == "work":
        return "cut_off"
    if any(failure.waits for failure in inputs.failures):
        return "failing"
    # A background model lists what could be done, and not what someone waits for.
    is_noted = inputs.thread.note is not None and inputs.thread.note.row.author != "model"
    if digest.left or inputs.thread.carried.todos or (is_noted and (inputs.todos or inputs.noted_step)):
        return "cut_off"
    if found.uncommitted or found.undone or inputs.earlier_uncommitted:
        return "uncommitted"
    reopened = threads.marks(db, threads.key(stored)).reopened
    return "cut_off" if reopened is not None and reopened >= stored.ended else None


def is_open(db: Database, stored: Stored, inputs: BriefInput) -> bool:
    return loops.filed(db, stored)[0] != "dismissed" and need_of(db, stored, inputs) is not None


def _less_later_work(digest: Digest, later: list[Digest]) -> Digest:
    """What is left of a session's loose ends once other sessions have worked in its folder."""
    claims = digest.claims
    ours = {edit.path for edit in claims.edits}
    taken: set[str] = set()
    for other in later:
        theirs = ours & {edit.path for edit in other.claims.edits if edit.time > claims.ended}
        taken |= theirs
        if other.branch != digest.branch:
            continue
        digest = replace(digest, failures=[f for f in digest.failures if not _passes(f, other, claims.ended)])
    # A file that a later session edited is that session's to commit.
    return replace(
        digest,
        claims=replace(claims, edits=[edit for edit in claims.edits if edit.path not in taken]),
        uncommitted=[path for path in digest.uncommitted if path not in taken],
        untested=[path for path in digest.untested if path not in taken],
    )


def _passes(failure: Failure, later: Digest, since: float) -> bool:
    """The same command passed, or the same without some of the arguments that narrowed it."""
    failed = failure.command.split()
    passed = [run.command.split() for run in later.claims.runs if run.passed and run.time > since]
    passed += [
        run.command.split() for run in later.ran if run.result == "passed" and later.claims.started > since
    ]
    return any(failed[: len(words)] == words for words in passed)
