"""Indexing, listing and showing sessions, and forgetting."""

from __future__ import annotations

import os
import time
from datetime import date

from holdover.api.context import Context, Path
from holdover.api.open_loops import list_loops
from holdover.errors import HoldoverError, UnknownSessionError, UsageError
from holdover.find import present
from holdover.find.present import Presenter
from holdover.keep import review
from holdover.keep.scope import drawn_from
from holdover.keep.skills import upkeep
from holdover.model import Forgotten, Problem, Session, SyncReport, Transcript
from holdover.store import backlog, events, folders, forget, sessions
from holdover.store.sessions import Filter
from holdover.store.sync import Progress, Sync, problems

NEIGHBOURS = 3
MOST_UNSAVED = 64 * 2**20  # bytes of sessions that are read into a copy of the store, for one command
REMOTE_REST = 60  # seconds; forgetting many things must not wait for a dead team store each time


def sync(context: Context, *paths: Path, progress: Progress | None = None) -> SyncReport:
    def read() -> SyncReport:
        sync = Sync(context.db, context.config, context.env)
        report = sync.everything([os.fspath(path) for path in paths], progress)
        review.catch_up(context.db)
        report.errors += upkeep.catch_up(context.db, retry=True)
        return report

    def in_a_copy() -> SyncReport:
        report = Sync(context.db, context.config, context.env).newest(MOST_UNSAVED, progress)
        review.catch_up(context.db)
        if backlog.size(context.db, context.viewer(), 0):
            context.notes.append("Some of it was left unread, so this may be behind.")
        return report

    return context.catch_up(read, in_a_copy) or SyncReport()


def list_sessions(
    context: Context, cwd: Path | None = None, *, open: bool = False, limit: int = 0, agent: str | None = None
) -> list[Session]:
    if open:
        return list(list_loops(context, cwd, limit=limit, agent=agent))
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    db, presenter = context.db, Presenter(context.db, context.env)
    within = None if cwd is None else context.project(cwd).folders()
    wanted = Filter(folders=within, agent=context.agent(agent))
    return [presenter.session(stored) for stored in sessions.listed(db, context.viewer(), wanted, limit)]


def show(context: Context, session: str, at: int | None = None, *, around: int = NEIGHBOURS) -> Transcript:
    name, mark, number = session.rpartition("#")
    if mark and at is None:
        if not number.isdecimal() or len(number) > 10:
            raise UsageError(f"{session!r}: an event's number must follow the #, as in 6be7601b#41")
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
    return Transcript(Presenter(db, context.env).session(stored), [present.entry(event) for event in found])


def list_problems(context: Context) -> list[Problem]:
    return problems(context.db)


def forget_sessions(
    context: Context,
    *ids: str,
    cwd: Path | None = None,
    before: str | date | None = None,
    memories: bool = False,
    dry_run: bool = False,
) -> Forgotten:
    if bool(ids) == (cwd is not None or before is not None):
        raise UsageError("name the sessions to forget by their ids, or else with --cwd or --before")
    if cwd == "":
        raise UsageError("the folder to forget is empty text; write . for the current one")
    db = context.db
    viewer = context.viewer().including_excluded()
    if ids:
        chosen = [sessions.find(db, viewer, name) for name in ids]
    else:
        chosen = sessions.ended_before(db, viewer, forget.moment(before))
    notes: list[str] = []
    if cwd is not None:
        given = os.path.abspath(context.config.places.expand(os.fspath(cwd)))
        below = {folder.path for folder in folders.every(db) if folder.lies_in(given)}
        chosen = [stored for stored in chosen if stored.cwd in below]
        notes = list(forget.beyond(db, below, chosen)) if before is None else []
    chosen = forget.with_bare_copies(db, chosen)
    presenter = Presenter(db, context.env)
    listed = [presenter.session(stored) for stored in chosen]
    drawn = drawn_from(db, chosen)
    if chosen and not dry_run:
        forget.erase(db, chosen, with_memories=memories)
        pass_on_forgetting(context)
    return Forgotten(listed, drawn, dry_run, notes)


def pass_on_forgetting(context: Context) -> None:
    if context.db.meta("remote.url") and time.monotonic() >= context.no_remote_until:
        from holdover.team import transfer

        try:
            transfer.push(context.db, context.config, context.env, only_forgotten=True)
        except HoldoverError:
            context.no_remote_until = time.monotonic() + REMOTE_REST
