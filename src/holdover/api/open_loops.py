"""Open loops."""

from __future__ import annotations

from datetime import date
from itertools import islice

from holdover.api.context import Context, Path
from holdover.brief.loops import Loops
from holdover.errors import HoldoverError, UsageError
from holdover.find.moments import bound
from holdover.model import Loop
from holdover.store import loops, sessions, threads

GIT_SECONDS = 10.0


def list_loops(
    context: Context,
    cwd: Path | None = None,
    *,
    dismissed: bool = False,
    limit: int = 0,
    agent: str | None = None,
    since: str | date | None = None,
    before: str | date | None = None,
) -> list[Loop]:
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    agent, viewer = context.agent(agent), context.viewer()
    start, end = bound(since), bound(before)
    within = None if cwd is None else set(context.project(cwd).folders())
    with Loops(context.presenter(), context.config, viewer, GIT_SECONDS) as every:
        found = (
            loop
            for stored, loop in every.newest(state="dismissed" if dismissed else "open", within=within)
            if agent in (None, stored.agent)
            and (start is None or stored.ended >= start)
            and (end is None or stored.started < end)
        )
        return list(islice(found, min(limit, 2**31 - 1) or None))


def dismiss_loop(context: Context, session: str) -> Loop:
    return _file_loop(context, session, "dismissed")


def restore_loop(context: Context, session: str) -> Loop:
    return _file_loop(context, session, "open")


def _file_loop(context: Context, session: str, state: str) -> Loop:
    db, viewer = context.db, context.viewer()
    presenter = context.presenter()
    stored = threads.head(db, viewer, threads.find(db, viewer, session))
    with Loops(presenter, context.config, viewer, GIT_SECONDS) as every:
        loop = every.of(stored)
    if loop is None:
        raise HoldoverError(f"session {sessions.short_id(db, stored)} has left nothing open")
    with db.writing(durably=True):
        loops.set_state(db, stored, state)
        threads.mark(db, threads.key(stored))  # its time tells other machines which word is the later
    return loop
