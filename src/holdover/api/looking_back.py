"""`log`: choosing the period and its sessions."""

from __future__ import annotations

import math
import sys
import time
from datetime import date, datetime, timedelta
from itertools import islice, takewhile

from holdover.api.context import Context, Path
from holdover.api.open_loops import GIT_SECONDS
from holdover.brief.loops import Loops
from holdover.errors import UsageError
from holdover.find.moments import moment
from holdover.find.present import iso
from holdover.history import asking, log_text
from holdover.history.log import Diary, Period
from holdover.reports import Log
from holdover.store import sessions
from holdover.store.sessions import Filter

DAYS = 7
MOST_ASKED_FOR = 100  # sessions, in the answer to a query


def log(
    context: Context, cwd: Path | None, since: str | date | None, before: str | date | None, limit: int
) -> Log:
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    db, presenter, end = context.db, context.presenter(), math.inf if before is None else moment(before)
    viewer = context.viewer_with_own().in_own_chats()
    within_project = None if cwd is None else context.project(cwd).folders()
    wanted = Filter(folders=within_project, before=end, not_empty=True, not_colleagues=True)
    latest = next(sessions.listed(db, viewer, wanted, 1), None)
    last = min(latest.ended, end - 1) if latest else time.time()
    start = _week_until(last) if since is None else moment(since)
    if since is not None and start >= end:
        raise UsageError("the period is empty: since must be earlier than before")
    active = sessions.listed(db, viewer, wanted)
    most = min(limit + 1, sys.maxsize) if limit else None
    found = list(islice(takewhile(lambda each: each.ended >= start, active), most))
    with Loops(presenter, context.config, viewer, GIT_SECONDS) as loops:
        diary = Diary(db, loops, Period(start, end))
        for stored in sorted(found[: limit or None], key=lambda each: each.started):
            diary.add(stored)
        days = diary.days()
    text = log_text.of_days(days) or "No work is on record for that time."
    if not days and latest and latest.ended < start:
        text += f" The latest before it was on {log_text.heading(date.fromtimestamp(latest.ended))}."
    if more := 0 < limit < len(found):
        text += f"\n\nThese are the latest {limit} sessions; the period has more."
    return Log(iso(start), None if before is None else iso(end), days, more, text)


def asked_for(context: Context, query: str) -> Log | None:
    """Every project's log, if that is what the query asks for."""
    if (period := asking.period_asked_about(query)) is None:
        return None
    start, end = period
    before = datetime.fromtimestamp(end) if end else None
    return log(context, None, datetime.fromtimestamp(start), before, MOST_ASKED_FOR)


def _week_until(last: float) -> float:
    first = date.fromtimestamp(last) - timedelta(DAYS - 1)
    return datetime(first.year, first.month, first.day).timestamp()
