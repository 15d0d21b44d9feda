"""What was done, by day and thread. Days are local days."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date

from holdover.brief.loops import Loops
from holdover.brief.thread import of_session, title
from holdover.digest import replies, requests
from holdover.digest.model import Digest
from holdover.history import tasks
from holdover.history.tasks import Task
from holdover.model import Line
from holdover.reports import Committed, Day, Exchange, Worked
from holdover.store import events, sessions, threads
from holdover.store.database import Database
from holdover.store.loops import filed
from holdover.store.sessions import Stored

REQUEST, RESULT = 140, 200  # characters


@dataclass(frozen=True)
class Period:
    since: float
    before: float

    def day_of(self, moment: float) -> date | None:
        return date.fromtimestamp(moment) if self.since <= moment < self.before else None


class Diary:
    """Takes sessions with `add`, the earliest first."""

    def __init__(self, db: Database, loops: Loops, period: Period) -> None:
        self.db = db
        self.loops = loops
        self.period = period
        self._days: dict[date, dict[str, Worked]] = defaultdict(dict)
        self._latest: dict[str, Stored] = {}  # by thread

    def add(self, stored: Stored) -> None:
        digest = sessions.digest(self.db, stored)
        has_changed_things = bool(digest.claims.edits or digest.claims.commits)
        if digest.weight == "idle" or (stored.headless and not has_changed_things):
            return
        for task in tasks.of_session(self.db, stored):
            self._add_task(task)
        self._add_deliveries(stored, digest)

    def days(self) -> list[Day]:
        """The latest first. What is open now is told with the thread's last day."""
        days = sorted(self._days.items(), reverse=True)
        for thread, stored in self._latest.items():
            last = next(worked[thread] for _, worked in days if thread in worked)
            last.open = self._still_open(stored)
        return [Day(day.isoformat(), list(worked.values())) for day, worked in days]

    def _add_task(self, task: Task) -> None:
        """One that went on over several days is told on each, with that day's result."""
        for day in dict.fromkeys(self.period.day_of(turn.time) for turn in task.turns):
            part = replace(task, turns=[turn for turn in task.turns if self.period.day_of(turn.time) == day])
            if day is None or _is_small_talk(part):
                continue
            worked = self._worked(day, task.stored)
            files = list(dict.fromkeys(edit.text for edit in part.edits))
            exchange = Exchange(part.request(REQUEST), part.result(RESULT) or _plan(part), files)
            if worked.tasks and _is_asked_again(worked.tasks[-1], exchange):
                worked.tasks.pop()
            if exchange.request or exchange.result or files:
                worked.tasks.append(exchange)

    def _add_deliveries(self, stored: Stored, digest: Digest) -> None:
        for commit in digest.claims.commits:
            is_copied = stored.inherited and commit.time < (stored.forked or 0)
            if not is_copied and (day := self.period.day_of(commit.time)):
                made = Committed(commit.sha, commit.subject, commit.at, stored.id)
                self._worked(day, stored).commits.append(made)
        for line in digest.pull_requests:
            for opened in events.around(self.db, stored.number, line.at or 0):
                is_copied = stored.inherited and opened.time < (stored.forked or 0)
                if not is_copied and (day := self.period.day_of(opened.time or stored.ended)):
                    self._worked(day, stored).pull_requests.append(of_session(line, stored.id))

    def _worked(self, day: date, stored: Stored) -> Worked:
        thread = threads.id_of(self.db, stored) or stored.id
        self._latest[thread] = stored
        if thread not in self._days[day]:
            named = title(self.db, self.loops.viewer, stored)
            members = threads.members(self.db, self.loops.viewer, stored)
            began = date.fromtimestamp(min(each.started for each in members))
            self._days[day][thread] = Worked(thread, named, stored.cwd, stored.branch, continued=began < day)
        worked = self._days[day][thread]
        worked.branch = stored.branch or worked.branch
        if stored.id not in worked.sessions:
            worked.sessions.append(stored.id)
        return worked

    def _still_open(self, stored: Stored) -> Line | None:
        head = threads.head(self.db, self.loops.viewer, stored)
        if head.ended >= self.period.before or filed(self.db, head)[0] == "dismissed":
            return None  # what later work left open is not of this period
        loop = self.loops.of(head)
        if loop is None:
            return None
        question = loop.question
        return Line(question.text, question.at, question.session) if question else loop.next_step


def _is_small_talk(task: Task) -> bool:
    asked = task.lead.request
    if task.edits or (asked and asked.kind != "prompt"):
        return False
    return asked is None or (
        "command" not in asked.data and requests.sort(asked.text) in ("greeting", "leaving")
    )


def _is_asked_again(earlier: Exchange, later: Exchange) -> bool:
    is_same = earlier.request and later.request and earlier.request.text == later.request.text
    return bool(is_same) and not (earlier.result or earlier.files)


def _plan(task: Task) -> Line | None:
    """Planning ends with no closing reply."""
    plans = [plan for turn in task.turns for plan in turn.plans if plan.text]
    return task.line(f"Plan: {replies.plan_title(plans[-1].text)}", plans[-1].at) if plans else None
