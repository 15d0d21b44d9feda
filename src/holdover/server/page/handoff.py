"""The view of what is handed on: flags, the outbox and the log."""

from holdover.agents.values import unix_time
from holdover.server.page.request import PER_PAGE, PageRequest
from holdover.store import outbox

LOG_LINES = 50


def view(page: PageRequest) -> str:
    sent, lines = page.number("sent"), page.number("lines")
    deliveries = outbox.latest(page.db, PER_PAGE + 1, sent)
    log = page.holdover.handoff_log(lines + LOG_LINES + 1)[::-1][lines:]
    return page.render(
        "handoff.html",
        flags=page.holdover.flags(),
        deliveries=deliveries[:PER_PAGE],
        more_deliveries=page.but(sent=sent + PER_PAGE) if deliveries[PER_PAGE:] else None,
        log=[_timed(line) for line in log[:LOG_LINES]],
        more_log=page.but(lines=lines + LOG_LINES) if log[LOG_LINES:] else None,
    )


def _timed(line: str) -> tuple[float | None, str]:
    """A line of the log, which a user's own scripts may write to as well."""
    stamp, _, text = line.partition(" ")
    return (seconds, text) if (seconds := unix_time(stamp)) else (None, line)
