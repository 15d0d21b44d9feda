"""Listing and showing sessions."""

from __future__ import annotations

from datetime import date

from holdover.api.context import Context, Path
from holdover.api.open_loops import list_loops
from holdover.errors import UnknownSessionError, UsageError
from holdover.find import present
from holdover.find.moments import bound
from holdover.model import Session
from holdover.reports import Transcript
from holdover.store import events, sessions
from holdover.store.sessions import Filter


def list_sessions(
    context: Context,
    cwd: Path | None = None,
    *,
    open: bool = False,
    limit: int = 0,
    agent: str | None = None,
    since: str | date | None = None,
    before: str | date | None = None,
) -> list[Session]:
    if open:
        return list(list_loops(context, cwd, limit=limit, agent=agent, since=since, before=before))
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    db, presenter = context.db, context.presenter()
    within = None if cwd is None else context.project(cwd).folders()
    wanted = Filter(folders=within, agent=context.agent(agent), since=bound(since), before=bound(before))
    return [presenter.session(stored) for stored in sessions.listed(db, context.viewer(), wanted, limit)]


def show(context: Context, session: str, at: int | None, *, around: int) -> Transcript:
    name, mark, number = session.rpartition("#")
    if mark and at is None:
        if not number.isdecimal() or len(number) > 10:
            raise UsageError(f"{session!r}: an event's number must follow the #, as in 6be7601b#41")
        if not name.strip():
            raise UsageError(f"{session} is of the session in the brief's heading; put its id before the #")
        session, at = name, int(number)
    db = context.db
    stored = sessions.find(db, context.viewer(), session)
    found = (
        list(events.every(db, stored.number))
        if at is None
        else events.around(db, stored.number, at, max(around, 0))
    )
    if at is not None and not found:
        raise UnknownSessionError(f"session {stored.id} has no event #{at}; it has {stored.events}")
    return Transcript(context.presenter().session(stored), [present.entry(event) for event in found])
