"""When a policy resets a session. Arithmetic only."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta

from holdover.handoff.rules import Policy


def next_daily(daily: list[int], after: float) -> float:
    """The first such local time after `after`.

    Each date has exactly one: a time that the clocks repeat counts once, and one that they skip comes late.
    """
    today = date.fromtimestamp(after)
    days = (today + timedelta(offset) for offset in range(-1, 3))
    times = (datetime.combine(day, time(daily[0], daily[1])).timestamp() for day in days)
    return next(each for each in times if each > after)


def boundary(policy: Policy, began: float, last: float, since: float) -> tuple[float, str] | None:
    """When and why a session ends that has run from `began` to `last`, under a policy in force from `since`.

    None for old history: a session whose turn came before the policy did.
    """
    due, missed = [], []
    if policy.idle:
        due.append((last + policy.idle, "idle"))
        missed.append(last + policy.idle)
    if policy.daily:
        due.append((next_daily(policy.daily, max(began, since)), "daily"))
        missed.append(next_daily(policy.daily, last))
    return min(due) if due and min(missed) > since else None
