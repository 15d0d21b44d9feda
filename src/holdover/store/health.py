"""What `doctor` asks of the store. It counts every chat and folder, and shows nothing that was said."""

from __future__ import annotations

import json
from collections import Counter

from holdover.store.database import Database
from holdover.store.sessions import LISTED


def is_sound(db: Database) -> bool:
    # SQLite 3.40's quick check faults sound tables without row ids, so the slow one has the last word.
    return any(db.value(f"PRAGMA {check}(1)") == "ok" for check in ("quick_check", "integrity_check"))


def session_count(db: Database, agent: str) -> int:
    return int(db.value(f"SELECT count(*) FROM sessions WHERE {LISTED} AND agent = ?", agent))


def passed_over(db: Database, agent: str) -> tuple[int, Counter[str]]:
    """How many lines of an agent's transcripts were unreadable, and its unknown records by kind."""
    sql = "SELECT skipped, unknown FROM readings JOIN sources ON id = source WHERE agent = ?"
    lines, unknown = 0, Counter[str]()
    for skipped, kinds in db.rows(sql, agent):
        lines += skipped
        unknown.update(json.loads(kinds))
    return lines, unknown


def read_errors(db: Database, agent: str) -> list[str]:
    """Of the agent's folders and transcripts that could not be read at all."""
    sql = """SELECT error FROM shelves WHERE error NOT NULL AND agent = ?1
        UNION SELECT error FROM sources WHERE error NOT NULL AND agent = ?1 AND NOT gone"""
    return [error for (error,) in db.rows(sql, agent)]


def latest_starts(db: Database) -> dict[str, float]:
    """When each agent last began a session here. Those imported, pulled or read elsewhere do not count."""
    sql = f"""SELECT agent, max(started) FROM sessions WHERE {LISTED}
        AND (agent, id) IN (SELECT agent, session FROM sources WHERE shelf NOT NULL) GROUP BY agent"""
    return dict(db.rows(sql))
