"""Erasing sessions, here and in the team store."""

from __future__ import annotations

import os
import time
from datetime import date

from holdover.api.context import Context, Path
from holdover.errors import HoldoverError, UsageError
from holdover.find.moments import moment
from holdover.keep.scope import drawn_from
from holdover.reports import Forgotten
from holdover.store import folders, forget, sessions

REMOTE_REST = 60  # seconds; forgetting many things must not wait for a dead team store each time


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
        # Erasing is for good, and a guess at the year or the week could be later than what was meant.
        end = float("inf") if before is None else moment(before, guess=False)
        chosen = sessions.ended_before(db, viewer, end)
    notes: list[str] = []
    if cwd is not None:
        given = os.path.abspath(context.config.places.expand(os.fspath(cwd)))
        below = {folder.path for folder in folders.every(db) if folder.lies_in(given)}
        chosen = [stored for stored in chosen if stored.cwd in below]
        notes = list(forget.beyond(db, below, chosen)) if before is None else []
    chosen = forget.with_bare_copies(db, chosen)
    presenter = context.presenter()
    listed = [presenter.session(stored) for stored in chosen]
    drawn = drawn_from(db, chosen)
    if chosen and not dry_run:
        forget.erase(db, chosen, with_memories=memories)
        pass_on_forgetting(context)
    return Forgotten(listed, drawn, dry_run, notes)


def pass_on_forgetting(context: Context) -> None:
    if context.db.meta("remote.url") and time.monotonic() >= context.no_remote_until:
        from holdover.team import transfer  # late: most stores have no team

        try:
            transfer.push(context.db, context.config, context.env, only_forgotten=True)
        except HoldoverError:
            context.no_remote_until = time.monotonic() + REMOTE_REST
