"""Open loops: what sessions left waiting, less what later work or the live state has settled."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterator
from dataclasses import replace

from holdover.brief import steps
from holdover.brief.checks.leftovers import Leftovers
from holdover.brief.handover import VALID_SECONDS
from holdover.brief.inputs import BriefInput
from holdover.brief.wording import Wording
from holdover.config import Config
from holdover.digest import requests
from holdover.digest.model import Digest, Failure
from holdover.find.present import Presenter
from holdover.model import Loop, Need
from holdover.store import events, loops, sessions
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
        digest, later = self._digest(stored), self._later(stored)
        if sessions.is_continued(self.db, stored) or self._taken_up(stored, later):
            self._revised.append((stored, None))
            return None
        digest = _less_later_work(digest, [self._digest(other) for other in later])
        found = self._leftovers.findings(digest.claims)
        need = loops.need_of(digest)
        if need == "uncommitted" and found.uncommitted is None and not digest.uncommitted and found.here:
            return None  # git did not answer, so look again next time
        if need == "uncommitted" and not (
            digest.uncommitted if found.uncommitted is None else found.uncommitted or found.undone
        ):
            need = None
        if need != filed_under:
            self._revised.append((stored, need))
        if need is None:
            return None
        session = self.presenter.session(stored)
        if session.status == "active" and digest.stop and digest.stop.cause in ("killed", "unanswered"):
            return None
        inputs = BriefInput(session, stored.ended, digest, found, Wording(digest.claims.cwd, self.home))
        return Loop(**vars(session), need=need, next_step=steps.next_step(inputs), question=digest.question)

    def _later(self, stored: Stored) -> list[Stored]:
        """Some of the sessions that ended later in the same folder, the earliest first."""
        first = sessions.later_in_folder(self.db, self.viewer, stored, NEXT)
        last = sessions.later_in_folder(self.db, self.viewer, stored, LATEST, latest_first=True)
        found = {other.number: other for other in first + last}
        return sorted(found.values(), key=lambda other: other.ended)

    def _taken_up(self, stored: Stored, later: list[Stored]) -> bool:
        """By a session that `resume --in` started, or by the very next one, opened with "carry on"."""
        if handed := loops.handed_over(self.db, stored):
            span = (handed - 1, handed + VALID_SECONDS)
            if sessions.any_started_in_folder(self.db, self.viewer, stored, between=span, ended_after=handed):
                return True
        if not later or later[0].started < stored.ended or later[0].continues or later[0].headless:
            return False
        opening = next(events.every(self.db, later[0].number), None)
        return bool(opening and opening.kind == "prompt" and requests.sort(opening.text) == "assent")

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
        if 2 * len(theirs) > len(ours):
            digest = replace(digest, question=None, plan=None, stop=None, todos=[], failures=[])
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
