"""Indexing the agents' files."""

from __future__ import annotations

import os

from holdover.api.context import Context, Path
from holdover.keep import review
from holdover.keep.skills import upkeep
from holdover.model import Problem, SyncReport
from holdover.store import backlog
from holdover.store.linked import link_what_is_due
from holdover.store.sync import Progress, Sync, problems

MOST_UNSAVED = 64 * 2**20  # bytes of sessions that are read into a copy of the store, for one command


def sync(context: Context, *paths: Path, progress: Progress | None = None) -> SyncReport:
    def read() -> SyncReport:
        sync = Sync(context.db, context.config, context.env)
        report = sync.everything([os.fspath(path) for path in paths], progress)
        link_what_is_due(context.db)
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


def list_problems(context: Context) -> list[Problem]:
    return problems(context.db)
