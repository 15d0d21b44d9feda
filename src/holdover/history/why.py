"""The work that changed a file, or wrote one of its lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from holdover.brief.thread import of_session, so_far
from holdover.find.present import Presenter, iso
from holdover.history import commits, reasons
from holdover.history.commits import SLACK, Delivered
from holdover.history.tasks import Task
from holdover.history.touches import Finder, Touch
from holdover.model import Line
from holdover.reports import Change, Committed, Step
from holdover.store import sessions, threads
from holdover.system.file_history import Revision

FOR_EVER = float("inf")
MOST_TASKS, MOST_DEAD_ENDS = 3, 3  # of one thread
REQUEST = 260  # characters
LONGEST_UNCOMMITTED = 14 * 86400  # an older edit says little of a commit that no session recorded
_TIES = {
    "hash": "It made that commit.",
    "message": "It made that commit, which has since been rebased or amended.",
    "squash": "Its commit was squashed into that one.",
    "pull request": "That commit is its pull request, squashed.",
}
_BY_TIME = "It edited the file shortly before that commit, but no session records the commit itself."
_SWEPT_IN = "It edited the file before that commit, and left its edit uncommitted."
_UNCOMMITTED = "It edited the file after its last commit."


@dataclass
class Work:
    """One thread's touches, and what ties it to the line that was asked about."""

    touches: list[Touch] = field(default_factory=list)
    evidence: str | None = None


class Inquiry:
    """`history` is the file's in git, the latest first."""

    def __init__(self, presenter: Presenter, finder: Finder, name: str, history: list[Revision]) -> None:
        self.db = presenter.db
        self.presenter = presenter
        self.finder = finder
        self.viewer = finder.viewer
        self.name = name
        self.history = history
        self.names = {name: FOR_EVER}
        for later, earlier in pairwise(history):
            self.names.setdefault(earlier.name, later.time + SLACK)
        self._delivered = cache(self._delivered_by)

    def of_the_file(self, most: int) -> list[Change]:
        return self._changes(((touch, None) for touch in self._touches()), most)

    def of_uncommitted_lines(self, most: int) -> list[Change]:
        since = self.history[0].time + SLACK if self.history else 0.0
        here = (touch for touch in self._touches(since) if self.finder.is_in_this_checkout(touch, self.name))
        touches = (touch for touch in here if touch.time > since and not touch.is_reverted)
        return self._changes(((touch, _UNCOMMITTED) for touch in touches), most)

    def of_the_first_revision(self, most: int, *, is_own: bool) -> list[Change]:
        """The work behind the history's first commit. Only one that `is_own` can be tied by time alone."""
        revision = self.history[0]
        previous = self.history[1].time + SLACK if self.history[1:] else 0.0
        earliest = max(previous, revision.time - LONGEST_UNCOMMITTED)
        tied, by_time = [], []
        for touch in self._touches(revision.time - 6 * LONGEST_UNCOMMITTED):
            found = self._first_tie(touch)
            if found and found[1].sha == revision.sha:
                tied.append((touch, _TIES[found[0]]))
            elif not (found or touch.is_reverted) and earliest < touch.time <= revision.time + SLACK:
                by_time.append((touch, _BY_TIME))
        if not tied:
            return self._changes(by_time if is_own else [], most)
        swept_in = [(touch, _SWEPT_IN) for touch, _ in by_time if self._is_swept_in(touch, tied[0][0])]
        return self._changes(tied + swept_in, most)

    def _is_swept_in(self, touch: Touch, committed: Touch) -> bool:
        """Whoever commits a file also commits what other work has left in it."""
        known_branches = {each.stored.branch for each in (touch, committed) if each.stored.branch}
        is_same_copy = touch.path == committed.path and len(known_branches) < 2
        return is_same_copy and not self._delivered(touch.stored.number).after(touch)

    def _touches(self, since: float = 0.0) -> Iterator[Touch]:
        for touches in self.finder.sessions(self.names):
            if touches[0].stored.ended < since:
                break
            yield from touches

    def _changes(self, touches: Iterable[tuple[Touch, str | None]], most: int) -> list[Change]:
        """At most so many threads, the latest first."""
        works: dict[str, Work] = {}
        for touch, evidence in touches:
            thread = threads.id_of(self.db, touch.stored) or touch.stored.id
            if thread not in works and len(works) == most > 0:
                break
            works.setdefault(thread, Work(evidence=evidence)).touches.append(touch)
        for work in works.values():
            work.touches.sort(key=lambda touch: touch.time)
        latest_first = sorted(works.values(), key=lambda work: -work.touches[-1].time)
        return [self._change(work) for work in latest_first]

    def _change(self, work: Work) -> Change:
        latest = work.touches[-1]
        stored, told = latest.stored, _weightiest(work.touches)
        head = threads.head(self.db, self.viewer, stored)
        digest = sessions.digest(self.db, head)
        thread = so_far(self.db, self.viewer, head, digest)
        dead_ends = [*thread.carried.dead_ends, *(of_session(line, head.id) for line in digest.dead_ends)]
        if thread.note:
            dead_ends += [
                Line(text, None, thread.note.row.session_id) for text in thread.note.row.content.dead_ends
            ]
        requests = [touch.task.request(REQUEST) for touch in told]
        first = digest.exchanges[0].request if digest.exchanges else None
        goal = _background(
            latest.task, thread.goal() or (of_session(first.line(REQUEST), head.id) if first else None)
        )
        is_told = goal and any(
            line and (line.at, line.session) == (goal.at, goal.session) for line in requests
        )
        made = {each.sha or each.subject: each for touch in work.touches if (each := self._commit(touch))}
        return Change(
            thread=thread.id,
            title=thread.title,
            session=self.presenter.session(stored),
            changed_at=iso(latest.time),
            path=latest.path,
            goal=None if is_told else goal,
            steps=[Step(request, reasons.of(touch)) for touch, request in zip(told, requests, strict=True)],
            dead_ends=dead_ends[-MOST_DEAD_ENDS:],
            commits=list(made.values()),
            pull_requests=self._delivered(stored.number).pull_requests[:1] if latest.is_in_its_folder else [],
            reverted=latest.is_reverted,
            evidence=work.evidence,
        )

    def _commit(self, touch: Touch) -> Committed | None:
        """As git has it now; else as the session recorded it; else the file's next, whoever made it."""
        if touch.is_reverted:
            return None
        if found := self._first_tie(touch):
            return found[1]
        if touch.is_in_its_folder and (recorded := self._delivered(touch.stored.number).after(touch)):
            return recorded[0]
        later = [each for each in self.history if 0 <= each.time + SLACK - touch.time < LONGEST_UNCOMMITTED]
        return commits.public(later[-1]) if later else None

    def _first_tie(self, touch: Touch) -> tuple[commits.Tie, Committed] | None:
        """The earliest commit of the file that the work made after this edit, and so holds it."""
        delivered = self._delivered(touch.stored.number)
        return next(filter(None, (delivered.tie(touch, each) for each in reversed(self.history))), None)

    def _delivered_by(self, number: int) -> Delivered:
        (stored,) = sessions.by_numbers(self.db, self.viewer, [number])
        return Delivered.of(self.db, self.viewer, stored)


def _background(task: Task, goal: Line | None) -> Line | None:
    """The last request that says something, if this one does not. The thread may have left its first goal."""
    if not task.says_little:
        return None
    earlier = task.previous
    while earlier and earlier.says_little:
        earlier = earlier.previous
    return earlier.request(REQUEST) if earlier else goal


def _weightiest(touches: list[Touch]) -> list[Touch]:
    """The latest, and those that edited the file most; in their order."""
    *earlier, latest = touches
    chosen = sorted(earlier, key=lambda touch: -touch.count)[: MOST_TASKS - 1]
    return [*sorted(chosen, key=lambda touch: touch.time), latest]
