"""Which session "where were we?" means when there is no query."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from holdover.find.project import ABOVE, BESIDE, HERE, THEIRS, Project
from holdover.model import Outcome
from holdover.store import sessions
from holdover.store.database import Database
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import Viewer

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


@dataclass
class Choice:
    """`tier` says where the session ran; one from above that edited files here counts as here."""

    outcome: Outcome
    session: Stored | None = None
    tier: int | None = None
    passed_over: Stored | None = None  # a newer session of the project
    threads: list[Stored] = field(default_factory=list)
    neighbour: Stored | None = None  # a finished session from about the same time
    dropped: list[str] = field(default_factory=list)  # ids that the brief must not point to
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
        tier, stored = picked
        choice = around(db, candidates, stored)
        choice.tier = tier
        choice.passed_over = newest if newest and newest.ended > stored.ended else None
        return choice
    if newest:
        return Choice("empty", newest, project.tiers[newest.cwd or ""])
    elsewhere = latest_anywhere(db, candidates)
    return Choice("elsewhere", elsewhere) if elsewhere else Choice("none", agent=candidates.agent)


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
    threads = [other for other in unfinished if not sessions.is_continued(db, other)][:THREADS]
    finished = replace(others, unfinished=False, ended_after=stored.ended - SAME_STRETCH)
    recent = candidates.newest(db, finished, limit=1)
    neighbour = next((other for other in recent if not sessions.is_continued(db, other)), None)
    return Choice("found", stored, project.tiers.get(stored.cwd or ""), threads=threads, neighbour=neighbour)
