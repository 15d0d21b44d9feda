"""Listing sessions and their observations."""

import json
import os
import time
from itertools import groupby

from holdover.api import Holdover, explained
from holdover.compat import memories
from holdover.compat.values import VERSION, Json, bounded, present, required
from holdover.compat.view import View, observation
from holdover.errors import UsageError
from holdover.find.present import iso
from holdover.store import events, sessions
from holdover.store.sessions import Filter, Stored

OTHER_FOLDERS = 100
MOST_EXPORTED = 15 * 2**20  # bytes, as in agentmemory


@explained
def memory_sessions(holdover: Holdover, /, limit: int = 20, cwd: str | None = None) -> Json:
    """List the newest sessions, then the newest of each other folder. With `cwd`, only that project's."""
    view, limit = View(holdover), bounded("limit", limit)
    within = holdover.context.project(cwd).folders() if cwd else None
    found = list(sessions.offered(view.db, view.viewer, Filter(folders=within), limit))
    shown = {stored.number for stored in found}
    if len(found) == limit and not cwd:
        found += [stored for stored in _newest_of_folders(view) if stored.number not in shown][:OTHER_FOLDERS]
        found.sort(key=lambda stored: (stored.ended, stored.id), reverse=True)
    return {"sessions": [view.session(stored, briefly=stored.number not in shown) for stored in found]}


def _newest_of_folders(view: View) -> list[Stored]:
    """Clients send no folder, so a limit alone would hide older projects. Folders that exist come first."""
    newest = sessions.newest_of_each_folder(
        view.db, view.viewer, 2
    )  # the first may be the one that is asking
    candidates = sorted(newest, key=lambda stored: stored.cwd or "")
    found = []
    for _, group in groupby(candidates, key=lambda stored: stored.cwd):
        others = (stored for stored in group if stored.id not in view.viewer.own_sessions)
        if over := next((stored for stored in others if view.status(stored) != "active"), None):
            found.append(over)
    return sorted(found, key=lambda stored: (os.path.isdir(stored.cwd or ""), stored.ended), reverse=True)


@explained
def observations(holdover: Holdover, /, sessionId: str) -> Json:
    """A session's observations, in order."""
    view = View(holdover)
    stored = view.find(required("sessionId", sessionId))
    return {"observations": _observations(view, stored) if stored else []}


def _observations(view: View, stored: Stored) -> list[Json]:
    digest = sessions.digest(view.db, stored)
    return [observation(stored, digest, event) for event in events.every(view.db, stored.number)]


@explained
def summarize(holdover: Holdover, /, sessionId: str) -> Json:
    """A session's summary. No model is asked."""
    view = View(holdover)
    if not (stored := view.find(sessionId)):
        return {"success": False, "error": f"no session has the id {sessionId!r}"}
    session = view.session(stored)
    same = ("project", "title", "keyDecisions", "filesModified", "concepts", "observationCount")
    own = {"sessionId": stored.id, "createdAt": iso(stored.ended), "narrative": session["summary"]}
    return {"success": True, "summary": own | {name: session[name] for name in same}}


@explained
def memory_export(holdover: Holdover, /, maxSessions: int | None = None, offset: int = 0) -> Json:
    """Export sessions, observations and memories in agentmemory's format."""
    if offset < 0:
        raise UsageError("offset must be 0 or more")
    view, size = View(holdover), 0
    every = list(view.newest(Filter()))
    limit = len(every) if maxSessions is None else bounded("maxSessions", maxSessions, len(every))
    chosen, found = every[offset : offset + limit], {}
    for stored in chosen:
        found[stored.id] = _observations(view, stored)
        if (size := size + len(json.dumps(found[stored.id]))) > MOST_EXPORTED:
            error = "the export is over 15 MiB; page it with maxSessions and offset"
            limits = {"bytes": size, "limitBytes": MOST_EXPORTED}
            return {"success": False, "oversized": True, "error": error, **limits}
    page = {"offset": offset, "limit": limit, "total": len(every), "hasMore": offset + limit < len(every)}
    return present(
        version=VERSION,
        exportedAt=iso(time.time()),
        sessions=[view.session(stored) for stored in chosen],
        observations=found,
        memories=memories.every(holdover, view),
        summaries=[],
        pagination=None if maxSessions is None else page,
    )
