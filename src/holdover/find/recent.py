"""Reading just enough of the agents' files to be sure which session is the latest."""

from __future__ import annotations

import time

from holdover import agents
from holdover.find import choose
from holdover.find.choose import Candidates
from holdover.find.project import ABOVE, BESIDE, HERE, Project
from holdover.store import backlog, sightings
from holdover.store.backlog import Waiting
from holdover.store.sessions import Filter, split_id
from holdover.store.sync import Sync
from holdover.store.viewer import Viewer

SMALL_BACKLOG = 2 * 2**20  # bytes that are simply read, whichever project they belong to
SMALL_SESSION = 2**20
NEIGHBOURS = 4  # the project's newest sessions are read too, to tell its other threads
STRAYS, LARGEST_STRAY = 8, 16 * 2**20  # how many are read on the chance; the others wait for a full sync
NAMED = 20  # more than enough to tell that a prefix is ambiguous
MOST_SECONDS = 3.0  # spent on finding a better session once there is one to show


def catch_up(sync: Sync, candidates: Candidates) -> None:
    db, project = sync.db, candidates.project
    if project.displaced:
        with db.writing():
            sightings.refresh(db, project.root, None)
        project.refresh(db, sync.config)
    sync.survey.near(project.folders(), project.root)
    project.refresh(db, sync.config)
    project.gather(db, sync.config)
    _read_strays(sync, candidates)
    if picked := choose.best(db, candidates):
        # A subagent can write on after its parent's last line.
        sync.survey.parts(agents.of_session(picked[1].agent), picked[1].id)
    size = backlog.size(db, candidates.viewer, SMALL_BACKLOG)
    if size <= SMALL_BACKLOG:
        if size:
            sync.read(backlog.waiting(db, candidates.viewer))
            project.refresh(db, sync.config)
            project.gather(db, sync.config)
        if picked or choose.best(db, candidates):
            return
    queue = _eligible(backlog.waiting(db, candidates.viewer, folders=project.folders()), candidates)
    if _read_until_certain(sync, candidates, queue):
        _read_neighbours(sync, candidates, queue)
    elif not any(candidates.newest(db, Filter(folders=project.folders(HERE, BESIDE)), limit=1)):
        _read_latest_anywhere(sync, candidates)


def read_named(sync: Sync, project: Project, viewer: Viewer, names: list[str]) -> None:
    """Read the sessions that these ids or prefixes may mean."""
    sync.survey.everything()
    project.refresh(sync.db, sync.config)
    prefixes = tuple(
        form for name in names for form in (split_id(name)[1], split_id(name)[1].lower()) if form
    )
    queue = backlog.waiting(sync.db, project.restrict(viewer))
    sync.read([waiting for waiting in queue if waiting.id.startswith(prefixes)][:NAMED])


def _read_strays(sync: Sync, candidates: Candidates) -> None:
    """Read the latest sessions of folders that are not here: only their traces tell whose they are."""
    db, project = sync.db, candidates.project
    if not backlog.size(db, candidates.viewer, 0) or not (unplaced := project.unplaced()):
        return
    queue = _eligible(backlog.waiting(db, candidates.viewer, folders=unplaced), candidates)
    if queue and (picked := choose.best(db, candidates)) and picked[0] == HERE:
        to_beat = (picked[1].headless, -picked[1].ended)
        queue = [waiting for waiting in queue if (waiting.headless, -waiting.last) < to_beat]
    if queue := [waiting for waiting in queue if waiting.size <= LARGEST_STRAY]:
        sync.read(sorted(queue, key=lambda waiting: waiting.headless)[:STRAYS])
        project.refresh(db, sync.config)
        project.gather(db, sync.config)


def _eligible(queue: list[Waiting], candidates: Candidates) -> list[Waiting]:
    return [
        waiting
        for waiting in queue
        if not waiting.subagent and candidates.may_include(waiting.agent, waiting.id)
    ]


def _read_until_certain(sync: Sync, candidates: Candidates, queue: list[Waiting]) -> bool:
    """Read sessions while one that is unread could rank first. Returns whether there is one to show."""

    def hope(waiting: Waiting) -> tuple[int, bool, float]:
        tier = candidates.project.tiers.get(waiting.later_cwd or waiting.cwd or "", HERE)
        return HERE if tier == ABOVE else tier, waiting.headless, -waiting.last

    until = sync.survey.deadline or time.monotonic() + MOST_SECONDS
    picked = choose.best(sync.db, candidates)
    for waiting in sorted(queue, key=hope):
        if picked and (picked[1].agent, picked[1].id) != (waiting.agent, waiting.id):
            beaten = hope(waiting) >= (picked[0], picked[1].headless, -picked[1].ended)
            if beaten or time.monotonic() > until:
                continue
        sync.read([waiting])
        queue.remove(waiting)
        candidates.project.refresh(sync.db, sync.config)  # it may have moved to a folder that is new
        picked = choose.best(sync.db, candidates)
    return picked is not None


def _read_neighbours(sync: Sync, candidates: Candidates, queue: list[Waiting]) -> None:
    nearby = candidates.project.folders(HERE, BESIDE)
    unread = [waiting for waiting in queue if waiting.cwd in nearby][:NEIGHBOURS]
    if unread:
        known = candidates.newest(sync.db, Filter(folders=nearby), limit=NEIGHBOURS)
        times = [stored.ended for stored in known]
        oldest = sorted(times + [waiting.last for waiting in unread], reverse=True)[:NEIGHBOURS][-1]
        sync.read([waiting for waiting in unread if waiting.last >= oldest and waiting.size <= SMALL_SESSION])


def _read_latest_anywhere(sync: Sync, candidates: Candidates) -> None:
    sync.survey.everything()
    queue = _eligible(backlog.waiting(sync.db, candidates.viewer), candidates)
    for waiting in sorted(queue, key=lambda waiting: waiting.headless):
        latest = choose.latest_anywhere(sync.db, candidates)
        if latest and (latest.headless, -latest.ended) <= (waiting.headless, -waiting.last):
            return
        sync.read([waiting])
