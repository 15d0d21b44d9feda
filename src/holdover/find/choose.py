"""Which session "where were we?" means when there is no query."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from holdover.find.project import ABOVE, BESIDE, HERE, THEIRS, Project
from holdover.light import light_dataclass
from holdover.model import Outcome
from holdover.store import sessions, threads
from holdover.store.database import Database
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import Viewer
from holdover.threads.branches import FOLLOWED_UP, task_branch

THREADS = 5
LOOKED_AT_ABOVE = 20
SAME_STRETCH = 86400  # seconds within which another session is likely to be remembered as "the last one"


@dataclass(frozen=True)
class Candidates:
    """The sessions to choose among, for someone who asks in a project. `agent` keeps to that agent's."""

    project: Project
    asker: Viewer
    agent: str | None = None

    @property
    def viewer(self) -> Viewer:
        """Made anew each time, because the project learns of more folders while sessions are read."""
        return self.project.restrict(self.asker)

    def newest(self, db: Database, wanted: Filter, limit: int = 0) -> Iterator[Stored]:
        return sessions.offered(db, self.viewer, replace(wanted, agent=self.agent), limit)

    def may_include(self, agent: str, session: str) -> bool:
        """As far as can be told of a session that has not been read."""
        return self.agent in (None, agent) and session not in self.asker.own_sessions


@light_dataclass
class Choice:
    """`tier` says where the session ran; one from above that edited files here counts as here."""

    outcome: Outcome
    session: Stored | None = None
    tier: int | None = None
    passed_over: Stored | None = None  # a newer session of the project
    threads: list[Stored] = field(default_factory=list)
    neighbour: Stored | None = None  # a finished session from about the same time
    agent: str | None = None  # the only one that was asked for


def best(db: Database, candidates: Candidates) -> tuple[int, Stored] | None:
    """The first session with something in it: by tier, then people before scripts, then the latest."""
    project = candidates.project
    found = []
    above = Filter(folders=project.folders(ABOVE), not_empty=True, not_colleagues=True)
    for stored in candidates.newest(db, above, LOOKED_AT_ABOVE):
        edited_here = any(project.holds(edit.path) for edit in sessions.digest(db, stored).claims.edits)
        found.append((HERE if edited_here else ABOVE, stored))
    for tier, wanted in (
        (HERE, Filter(folders=project.folders(HERE), not_colleagues=True)),
        (BESIDE, Filter(folders=project.folders(BESIDE), not_colleagues=True)),
        (THEIRS, Filter(folders=project.folders(HERE, BESIDE))),
    ):
        if latest := _latest(db, candidates, wanted):
            found.append((tier, latest))
            break
    return min(found, key=lambda pair: (pair[0], pair[1].headless, -pair[1].ended), default=None)


def latest_anywhere(db: Database, candidates: Candidates) -> Stored | None:
    return _latest(db, candidates, Filter(not_colleagues=True)) or _latest(db, candidates, Filter())


def _latest(db: Database, candidates: Candidates, wanted: Filter) -> Stored | None:
    for headless in (False, True):
        for stored in candidates.newest(db, replace(wanted, not_empty=True, headless=headless), limit=1):
            return stored
    return None


def choose(db: Database, candidates: Candidates) -> Choice:
    project = candidates.project
    newest = next(candidates.newest(db, Filter(folders=project.folders(HERE, BESIDE)), limit=1), None)
    if picked := best(db, candidates):
        tier, latest = picked
        stored = _work_in_hand(db, candidates, latest) if tier in (HERE, BESIDE) else latest
        choice = around(db, candidates, stored)
        choice.tier = tier if stored is latest else choice.tier
        if choice.tier == BESIDE and _is_anothers_task(project, stored):
            choice.outcome = "elsewhere"
        choice.passed_over = newest if newest and newest.ended > stored.ended else None
        return choice
    if newest:
        return Choice("empty", newest, project.tiers[newest.cwd or ""])
    elsewhere = latest_anywhere(db, candidates)
    return Choice("elsewhere", elsewhere) if elsewhere else Choice("none", agent=candidates.agent)


def _work_in_hand(db: Database, candidates: Candidates, latest: Stored) -> Stored:
    """The latest session, unless the branch has been switched since, or it did no work."""
    project, branch = candidates.project, candidates.project.branch
    nearby = Filter(
        folders=project.folders(HERE, BESIDE),
        not_empty=True,
        not_colleagues=True,
        headless=bool(latest.headless),
    )
    if branch and latest.branch not in (None, branch):
        on_branch = replace(nearby, branch=branch)
        if not task_branch(branch):  # a shared branch has seen all kinds of work
            on_branch = replace(on_branch, unfinished=True, ended_after=latest.ended - FOLLOWED_UP)
        latest = next(candidates.newest(db, on_branch, limit=1), latest)
    if threads.weight(db, latest) == "work":
        return threads.head(db, candidates.viewer, latest)
    same_tier = project.folders(project.tiers.get(latest.cwd or "", HERE))
    before = (
        s
        for s in candidates.newest(db, replace(nearby, folders=same_tier), LOOKED_AT_ABOVE)
        if s.ended <= latest.ended
    )
    work = next((stored for stored in before if threads.weight(db, stored) == "work"), latest)
    return threads.head(db, candidates.viewer, work)


def _is_anothers_task(project: Project, stored: Stored) -> bool:
    """A worktree that was made for a new branch is not where the others' work goes on."""
    is_new = bool(task_branch(project.branch)) and stored.branch != project.branch
    return is_new and os.path.isdir(stored.cwd or "")


def around(db: Database, candidates: Candidates, stored: Stored) -> Choice:
    """A chosen session, with the project's other threads. Scripted runs count only beside another."""
    project = candidates.project
    others = Filter(
        folders=project.folders(HERE, BESIDE),
        other_than=stored,
        headless=None if stored.headless else False,
        not_empty=True,
    )
    unfinished = candidates.newest(db, replace(others, unfinished=True), limit=3 * THREADS)
    heads = [other for other in unfinished if _stands_apart(db, other, stored)][:THREADS]
    finished = replace(others, unfinished=False, ended_after=stored.ended - SAME_STRETCH)
    recent = candidates.newest(db, finished, limit=1)
    neighbour = next((other for other in recent if _stands_apart(db, other, stored)), None)
    return Choice("found", stored, project.tiers.get(stored.cwd or ""), threads=heads, neighbour=neighbour)


def _stands_apart(db: Database, other: Stored, stored: Stored) -> bool:
    """Whether it is where another thread stands."""
    thread = threads.id_of(db, other)
    return not thread or (thread != threads.id_of(db, stored) and threads.is_head(db, other))
