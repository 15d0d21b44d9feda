"""Noticing that an agent's format has moved on, so that its new sessions are no longer understood."""

from __future__ import annotations

import json
import os
import time
from collections import defaultdict
from typing import NamedTuple

from holdover import agents
from holdover.agents.base import Head, Reading, Source
from holdover.agents.jsonl import MISSHAPEN
from holdover.store import events
from holdover.store.database import Database

RECENT = 14 * 86400
LATEST = 40  # sessions that are looked at, of all agents
LEAST_RECORDS = 3
LARGEST_FILE = 4 * 2**20  # of those that show no session at all, and are read on trial
UNKNOWN, NO_PROMPT = "hold mostly unknown records", "hold no prompt that Holdover can read"


class Sign(NamedTuple):
    """What one session says of the format. `fault` is None if it was understood."""

    time: float
    fault: str | None


def drifted(db: Database) -> dict[str, str]:
    """By agent, what is wrong with its latest sessions. One without a prompt may be chance; two are not."""
    signs = _of_sessions(db)
    for agent, path in db.rows(
        "SELECT agent, path FROM sources WHERE session ISNULL AND name = '' AND NOT gone"
    ):
        since = max((sign.time for sign in signs[agent] if not sign.fault), default=time.time() - RECENT)
        if sign := _of_a_file_with_no_session(agent, path, since):
            signs[agent].append(sign)
    found = {}
    for agent, own in signs.items():
        latest, *before = [sign.fault for sign in sorted(own, key=lambda sign: -sign.time)] or [None]
        if latest == UNKNOWN or (latest and before and before[0]):
            found[agent] = latest
    return found


def _of_sessions(db: Database) -> dict[str, list[Sign]]:
    """One that was opened and closed with nothing said is no sign of either."""
    sql = """SELECT s.agent, number, ended, prompts, events, skipped, unknown, json_extract(state, '$.line'),
            s.headless OR chat NOT NULL OR continues NOT NULL
        FROM (SELECT * FROM sessions WHERE ended > ? AND NOT subagent ORDER BY ended DESC LIMIT ?) AS s
        CROSS JOIN sources ON session = s.id AND +sources.agent = s.agent
        JOIN readings ON source = sources.id WHERE NOT gone"""
    signs: dict[str, list[Sign]] = defaultdict(list)
    for row in db.rows(sql, time.time() - RECENT, LATEST):
        agent, number, ended, prompts, count, skipped, unknown, lines, may_lack_one = row
        passed_over = skipped + sum(json.loads(unknown).values())
        if _is_most(passed_over, lines or passed_over + count):
            signs[agent].append(Sign(ended, UNKNOWN))
        elif prompts:
            signs[agent].append(Sign(ended, None))
        elif count and not may_lack_one and _has_only_answers(db, number):
            signs[agent].append(Sign(ended, NO_PROMPT))
    return signs


def _is_most(passed_over: int, records: int) -> bool:
    return passed_over >= LEAST_RECORDS and 2 * passed_over > records


def _has_only_answers(db: Database, number: int) -> bool:
    """A slash command or a plan asks too. So does a brief from `resume --in`, which is not stored."""
    first = events.page(db, number, None, 20)
    is_asked = any(event.kind == "prompt" or event.data.get("request") for event in first)
    is_handed_over = db.value("SELECT follows FROM thread_links WHERE session = ?", number)
    return not (is_asked or is_handed_over) and any(event.kind == "reply" for event in first)


def _of_a_file_with_no_session(agent: str, path: str, since: float) -> Sign | None:
    """Agents also leave files of their own bookkeeping, whose records are known and give no event."""
    reading = Reading(Head("", None, 0.0))
    try:
        status = os.stat(path)
        if status.st_mtime <= since or status.st_size > LARGEST_FILE or agent not in agents.PACKAGES:
            return None
        has_events = any(agents.load(agent).reader.read(Source.of_file(path, status), reading))
    except (OSError, RecursionError, *MISSHAPEN):  # the survey reports a file that cannot be read
        return None
    if _is_most(reading.skipped + sum(reading.unknown.values()), reading.state.get("line", 0)):
        return Sign(status.st_mtime, UNKNOWN)
    return Sign(status.st_mtime, NO_PROMPT) if has_events else None
