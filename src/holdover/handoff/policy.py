"""Which sessions the reset policy has something in store for, and when."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from holdover.config import Config
from holdover.find.present import Presenter
from holdover.handoff import rules
from holdover.handoff.rules import Policy
from holdover.store import resets, sessions
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer
from holdover.system import processes

SINCE = "reset_policy"  # in the table `meta`: each policy's times, and from when they have held
EVERY_AGENT = ""
FRESH_SETTINGS = 600  # a policy counts from when it was saved, if the first tick follows this soon
LONGEST_COMMAND = 86400  # after this, a command with no result was killed, unless its agent says otherwise


@dataclass
class Turn:
    """A session's coming reset."""

    stored: Stored
    due: float
    reason: str
    warned: bool = False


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


class Planner:
    def __init__(self, presenter: Presenter, config: Config, now: float) -> None:
        self.db = presenter.db
        self.presenter = presenter
        self.config = config
        self.now = now
        self.since = self._in_force()

    def turns(self) -> Iterator[Turn]:
        """Those that are near enough for their warning, oldest session first."""
        if not self.since:
            return
        longest = max((self._policy(name).idle or 0) for name in self.since) + 2 * 86400
        oldest = min(self.since.values()) - longest
        viewer = Viewer.of_every_chat(self.db, self.config)
        for stored in reversed(list(sessions.awaiting_reset(self.db, viewer, oldest))):
            if turn := self.turn(stored):
                yield turn

    def turn(self, stored: Stored, *, live: bool = False) -> Turn | None:
        """A session that is known to be `live` is never old history."""
        policy = self._policy(stored.agent)
        since = self.since.get(stored.agent if stored.agent in self._overridden() else EVERY_AGENT)
        if since is None or (stored.headless and not self.config.section("inject").get("headless")):
            return None
        since = 0 if live else since
        past = resets.get(self.db, stored)
        if not self._spoke_after(stored, past.done) or resets.is_replaced(self.db, stored):
            return None
        # What the agent does about the notice is no sign of life, and a daily reset waits for nobody.
        warned = past.warned
        if warned and warned >= since and (past.reason == "daily" or not self._spoke_after(stored, warned)):
            return Turn(stored, past.due, past.reason, warned=True)
        found = boundary(policy, self._began(stored, past.done), stored.ended, since)
        if found is None or found[0] - policy.lead > self.now:
            return None
        due, reason = found
        if reason == "daily" and due < self.now < stored.ended + policy.lead:
            due = self.now + policy.lead  # it is overdue, but someone is there and is owed a warning
        return Turn(stored, due, reason)

    def is_busy(self, stored: Stored) -> bool:
        """Whether a command of the session's is still running."""
        digest = sessions.digest(self.db, stored)
        if any(each.pid and processes.alive(each.pid, stored.ended) for each in digest.claims.services):
            return True
        if not (digest.stop and digest.stop.cause == "killed" and digest.stop.command):
            return False
        is_open = self.presenter.session(stored).status == "active"
        return is_open or self.now - stored.ended < LONGEST_COMMAND

    def _policy(self, agent: str) -> Policy:
        return rules.policy(self.config, agent)

    def _overridden(self) -> list[str]:
        return list(self.config.section("reset").get("agents", ()))

    def _in_force(self) -> dict[str, float]:
        """Since when each policy that is on has had its present times."""
        known = json.loads(self.db.meta(SINCE) or "{}")
        current: dict[str, list[Any]] = {}
        for name in (EVERY_AGENT, *self._overridden()):
            policy = self._policy(name)
            times = [policy.idle, policy.daily]
            if any(times):
                before = known.get(name, [None])
                current[name] = before if before[0] == times else [times, self._switched_on()]
        if current != known:
            with self.db.writing():
                self.db.set_meta(SINCE, json.dumps(current))
        return {name: since for name, (_, since) in current.items()}

    def _switched_on(self) -> float:
        saved = os.path.getmtime(self.config.places.config_file)
        return saved if 0 <= self.now - saved < FRESH_SETTINGS else self.now

    def _spoke_after(self, stored: Stored, moment: float) -> bool:
        return resets.first_prompt(self.db, stored, moment) is not None

    def _began(self, stored: Stored, done: float) -> float:
        """Some agents keep a session's id across a reset."""
        return resets.first_prompt(self.db, stored, done) or stored.started
