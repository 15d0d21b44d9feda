"""What was done, by day and thread: in short for the front, and in full as the log."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from holdover.errors import UsageError
from holdover.reports import Log
from holdover.server.page.request import PageRequest, url

# In sessions.
TODAY, EARLIER, PER_LOG = 15, 30, 60
DAY = timedelta(1)


@dataclass
class Lately:
    """`week` has the six days before today."""

    today: Log
    week: Log


def lately(page: PageRequest) -> Lately:
    """Each has a limit of its own, so that a busy day does not crowd out the week."""
    log, today = page.holdover.log, date.today()
    return Lately(log(since=today, limit=TODAY), log(since=today - 6 * DAY, before=today, limit=EARLIER))


def view(page: PageRequest) -> str:
    """Up to seven days, which end with the latest work before the day `until`."""
    log = page.holdover.log(before=_until(page), limit=PER_LOG)
    is_cut = log.more and len(log.days) == 1
    days = log.days[:-1] if log.more and not is_cut else log.days  # the last is not whole, so it is left over
    return page.render(
        "log.html",
        days=days,
        cut_at=PER_LOG if is_cut else None,
        more=url(page.path, until=days[-1].date) if days else None,
    )


def _until(page: PageRequest) -> date | None:
    if not page.text("until"):
        return None
    with suppress(ValueError):
        if (day := date.fromisoformat(page.text("until"))).year >= 1970:
            return day
    raise UsageError("`until` must be a day, as in 2026-03-31")
