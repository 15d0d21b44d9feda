"""Which thread a prompt takes up, among those that its session may be told of."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from holdover.find.choose import Candidates
from holdover.find.project import ABOVE, BESIDE, HERE
from holdover.store import sessions, threads
from holdover.store.database import Database
from holdover.store.sessions import Filter, Stored
from holdover.threads import linking
from holdover.threads.branches import task_branch
from holdover.threads.cues import Cues
from holdover.threads.linking import Earlier, Newcomer
from holdover.threads.opening import Opening

BY_ANCHOR = 20
MOST_OFFERED = 3


def taken_up(
    db: Database,
    candidates: Candidates,
    opening: Opening,
    *,
    left: str,
    scripted: bool,
    is_running: Callable[[Stored], bool],
) -> list[Stored]:
    """The head of the thread that fits; of several, if they fit alike; or none. `left` is a session's id."""
    project, in_chat = candidates.project, bool(candidates.asker.chat)
    branch = None if in_chat else project.branch
    wanted = Filter(folders=None if in_chat else project.folders(), not_empty=True)
    own = replace(wanted, not_colleagues=True)
    found = list(candidates.newest(db, own, linking.WINDOW)) or list(
        candidates.newest(db, wanted, linking.WINDOW)
    )
    if numbers := threads.holding(db, opening.anchors, BY_ANCHOR):
        found += candidates.newest(db, replace(wanted, numbers=numbers))
    if task_branch(branch):
        found += candidates.newest(db, replace(wanted, branch=branch), linking.WINDOW)
    if left:
        found += candidates.newest(db, replace(wanted, id=left))
    by_number = {stored.number: stored for stored in found}
    only_scripts = all(stored.headless for stored in found)
    possible = []
    for stored in by_number.values():
        tier = HERE if in_chat else project.tiers.get(stored.cwd or "")
        if tier == ABOVE:
            edits = sessions.digest(db, stored).claims.edits
            tier = HERE if any(project.holds(edit.path) for edit in edits) else ABOVE
        if tier in (HERE, BESIDE) and (row := threads.cues(db, stored.number)):
            earlier = Earlier(
                stored.number, stored.id, row[0], stored.started, stored.ended, Cues.load(row[1])
            )
            # Another checkout's work is this one's too, unless that has a branch of its own.
            earlier.here = tier == HERE or not (task_branch(branch) or earlier.cues.branch)
            earlier.scripted = stored.headless and not (scripted or only_scripts)
            earlier.running = opening.is_bare and stored.id != left and is_running(stored)
            possible.append(earlier)
    new = Newcomer(opening, time.time(), task_branch(branch), bool(branch) and not task_branch(branch))
    new.left = next((stored.number for stored in found if stored.id == left), None)
    link = linking.link(new, possible)
    fitting = [link.earlier, *link.rivals][:MOST_OFFERED] if link else []
    return [threads.head(db, candidates.viewer, by_number[earlier.number]) for earlier in fitting]
