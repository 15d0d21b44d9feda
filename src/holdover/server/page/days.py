"""What was done, by day and thread: in short for the front, and in full as the log."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from holdover.errors import UsageError
from holdover.reports import Log
from holdover.server.page.request import PageRequest, url
from holdover.store import browse

# In sessions.
TODAY, EARLIER, PER_LOG = 15, 30, 60
DAY = timedelta(1)
KEPT_SECONDS = 20

# By the store's state and what was asked: until when each is kept, and the log.
_kept: dict[object, tuple[float, Log]] = {}


@dataclass
class Lately:
    """`week` has the six days before today."""

    today: Log
    week: Log


def lately(page: PageRequest) -> Lately:
    """Each has a limit of its own, so that a busy day does not crowd out the week."""
    today = date.today()
    return Lately(_log(page, today, None, TODAY), _log(page, today - 6 * DAY, today, EARLIER))


def view(page: PageRequest) -> str:
    """Up to seven days, which end with the latest work before the day `until`."""
    log = _log(page, None, _until(page), PER_LOG)
    is_cut = log.more and len(log.days) == 1
    days = log.days[:-1] if log.more and not is_cut else log.days  # the last is not whole, so it is left over
    return page.render(
        "log.html",
        days=days,
        cut_at=PER_LOG if is_cut else None,
        more=url(page.path, until=days[-1].date) if days else None,
    )


def _log(page: PageRequest, since: date | None, before: date | None, limit: int) -> Log:
    """A log reads its sessions whole, which is too much for each refresh.

    So it is kept until the store is written to, and only briefly, since git may close what was open.
    """
    global _kept  # noqa: PLW0603
    key, now = (browse.last_write(page.db), page.viewer, since, before, limit), time.monotonic()
    fresh = {asked: kept for asked, kept in _kept.items() if kept[0] > now}
    if key not in fresh:
        fresh[key] = (now + KEPT_SECONDS, page.holdover.log(since=since, before=before, limit=limit))
    _kept = fresh
    return fresh[key][1]


def _until(page: PageRequest) -> date | None:
    if not page.text("until"):
        return None
    with suppress(ValueError):
        if (day := date.fromisoformat(page.text("until"))).year >= 1970:
            return day
    raise UsageError("`until` must be a day, as in 2026-03-31")
