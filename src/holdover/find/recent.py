"""Reading just enough of the agents' files to be sure which session is the latest."""

from __future__ import annotations

import time

from holdover import agents
from holdover.find import choose
from holdover.find.choose import Scope
from holdover.find.project import ABOVE, BESIDE, HERE, Project
from holdover.store import backlog, sightings
from holdover.store.backlog import Waiting
from holdover.store.sessions import split_id
from holdover.store.sync import Sync

SMALL_BACKLOG = 2 * 2**20  # bytes that are simply read, whichever project they belong to
SMALL_SESSION = 2**20
NEIGHBOURS = 4  # the project's newest sessions are read too, to tell its other threads
NAMED = 20  # more than enough to tell that a prefix is ambiguous
MOST_SECONDS = 3.0  # spent on finding a better session once there is one to show


def catch_up(sync: Sync, project: Project, scope: Scope) -> None:
    db = sync.db
    if project.displaced:
        with db.writing():
            sightings.refresh(db, project.root, None)
        project.refresh(db, sync.config)
    sync.survey.near(project.folders())
    project.refresh(db, sync.config)
    if picked := choose.best(db, project, scope):
        # A subagent can write on after its parent's last line.
        sync.survey.parts(agents.of_session(picked[1].agent), picked[1].id)
    size = backlog.size(db, project.excluded, SMALL_BACKLOG)
    if size <= SMALL_BACKLOG:
        if size:
            sync.read(backlog.waiting(db, project.excluded))
            project.refresh(db, sync.config)
        if picked or choose.best(db, project, scope):
            return
    queue = _eligible(backlog.waiting(db, project.excluded, folders=project.folders()), scope)
    if _read_until_certain(sync, project, scope, queue):
        _read_neighbours(sync, project, scope, queue)
    elif not project.folders(HERE, BESIDE) or not any(
        scope.newest(db, project, project.folders(HERE, BESIDE), "1", limit=1)
    ):
        _read_latest_anywhere(sync, project, scope)


def read_named(sync: Sync, project: Project, names: list[str]) -> None:
    """Read the sessions that these ids or prefixes may mean."""
    sync.survey.everything()
    project.refresh(sync.db, sync.config)
    prefixes = tuple(
        form for name in names for form in (split_id(name)[1], split_id(name)[1].lower()) if form
    )
    sync.read([w for w in backlog.waiting(sync.db, project.excluded) if w.id.startswith(prefixes)][:NAMED])


def _eligible(queue: list[Waiting], scope: Scope) -> list[Waiting]:
    return [waiting for waiting in queue if not waiting.subagent and scope.admits(waiting.agent, waiting.id)]


def _read_until_certain(sync: Sync, project: Project, scope: Scope, queue: list[Waiting]) -> bool:
    """Read sessions while one that is unread could rank first. Returns whether there is one to show."""

    def hope(waiting: Waiting) -> tuple[int, bool, float]:
        tier = project.tiers.get(waiting.cwd or "", HERE)
        return HERE if tier == ABOVE else tier, waiting.headless, -waiting.last

    until = sync.survey.deadline or time.monotonic() + MOST_SECONDS
    picked = choose.best(sync.db, project, scope)
    for waiting in sorted(queue, key=hope):
        if picked and (picked[1].agent, picked[1].id) != (waiting.agent, waiting.id):
            beaten = hope(waiting) >= (picked[0], picked[1].headless, -picked[1].ended)
            if beaten or time.monotonic() > until:
                continue
        sync.read([waiting])
        queue.remove(waiting)
        picked = choose.best(sync.db, project, scope)
    return picked is not None


def _read_neighbours(sync: Sync, project: Project, scope: Scope, queue: list[Waiting]) -> None:
    nearby = project.folders(HERE, BESIDE)
    unread = [waiting for waiting in queue if waiting.cwd in nearby][:NEIGHBOURS]
    if unread:
        times = [stored.ended for stored in scope.newest(sync.db, project, nearby, "1", limit=NEIGHBOURS)]
        oldest = sorted(times + [waiting.last for waiting in unread], reverse=True)[:NEIGHBOURS][-1]
        sync.read([waiting for waiting in unread if waiting.last >= oldest and waiting.size <= SMALL_SESSION])


def _read_latest_anywhere(sync: Sync, project: Project, scope: Scope) -> None:
    sync.survey.everything()
    queue = _eligible(backlog.waiting(sync.db, project.excluded), scope)
    for waiting in sorted(queue, key=lambda waiting: waiting.headless):
        latest = choose.latest_anywhere(sync.db, project, scope)
        if latest and (latest.headless, -latest.ended) <= (waiting.headless, -waiting.last):
            return
        sync.read([waiting])
