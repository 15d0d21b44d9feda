"""Filling a new store from salvaged rows. Digests and the search index are made anew from the events."""

import json
import os
import sqlite3
from collections.abc import Iterable
from typing import Any

from holdover import digest, redact
from holdover.agents.base import Head
from holdover.agents.jsonl import MISSHAPEN
from holdover.digest.state import DigestState
from holdover.store import digests, events, memories, search_index, sessions, sightings
from holdover.store.database import Database
from holdover.store.repair import salvage
from holdover.store.survey import READ_AGAIN
from holdover.store.viewer import UNRESTRICTED
from holdover.store.writer import Writer

# What is made anew here, or by the next sync.
DERIVED = {"events", "digests", "search_labels", "shelves", "readings"}
DERIVED |= {"thread_links", "thread_anchors", "threads_due"}
# What is left of a pushed session must not replace the team store's whole copy, but give way to it.
# A recorded one may still be growing here.
_AS_IF_PULLED = """INSERT OR IGNORE INTO arrivals SELECT number, NULL, NULL, 1 FROM sessions, shared_items
    WHERE number = ? AND (owner, kind, key) = ('', 'session', agent || ':' || id)
    AND number NOT IN (SELECT session FROM recorded)"""


def fill(db: Database, old: sqlite3.Connection) -> list[str]:
    """Returns what is missing of the sessions that no transcript will bring back."""
    db.run("PRAGMA defer_foreign_keys = ON")
    for table in salvage.tables(old):
        if table not in DERIVED:
            salvage.copy(old, db.connection, table)
    db.run(READ_AGAIN)
    # Events outlive a lost source, whose number must not go to another.
    (highest,) = old.execute("SELECT coalesce(max(source), 0) FROM events").fetchone()
    db.run("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'sources'", highest)
    lost = []
    for stored in list(sessions.every(db, UNRESTRICTED)):
        try:
            with db.writing():
                count = _session(db, old, stored)
        except MISSHAPEN:
            count = 0
            db.run("DELETE FROM sessions WHERE number = ?", stored.number)
        if count < stored.events and not sessions.source_path(db, stored):
            lost.append(f"{stored.events - count} of the {stored.events} events of the session {stored.id}")
            db.run(_AS_IF_PULLED, stored.number)
    sql = "SELECT cwd FROM sessions UNION SELECT cwd FROM sources"
    for path in filter(None, [*(cwd for (cwd,) in db.rows(sql)), *memories.projects(db)]):
        sightings.notice(db, path)
    return lost


def _session(db: Database, old: sqlite3.Connection, stored: sessions.Stored) -> int:
    """Returns how many events it has."""
    number = stored.number
    facts, last_at = _facts(old, stored)
    writer = Writer(db, number, DigestState.begin(facts.get("cwd") or stored.cwd), 0, 0, {})
    writer.state.started = stored.started
    for key, source, *row in _events(db, old, stored):
        event = events.from_row(row)
        writer.count, writer.last_at = writer.count + 1, max(writer.last_at, event.at)
        row_id = number * events.SPAN + writer.count
        db.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row_id, row[0], key, source, *row[1:])
        search_index.add(db, number, [(writer.count, event)])
        writer.state.add(event)
    writer.state.ended = stored.ended or writer.state.ended
    writer.last_at = max(writer.last_at, last_at) if writer.count else 0
    head = Head(stored.id, stored.cwd, stored.ended, "" if stored.subagent else None, stored.headless)
    # No reader has version 0, so a session that has a transcript is read again from its start.
    digests.save(writer, head, facts, f"0.{redact.VERSION}.{digest.VERSION}")
    db.run("UPDATE sessions SET inherited = min(inherited, events) WHERE number = ?", number)
    return writer.count


def _events(db: Database, old: sqlite3.Connection, stored: sessions.Stored) -> Iterable[Any]:
    """None, if there are gaps and all can be read again: then each event gets its old number back."""
    bounds = events.bounds(stored.number)
    sound = f"FROM events WHERE {events.OF_SESSION} AND json_valid(coalesce(data, '{{}}'))"
    counts = dict(old.execute(f"SELECT source, count(*) {sound} GROUP BY source", bounds))
    paths = (db.value("SELECT path FROM sources WHERE id = ? AND NOT gone", source) for source in counts)
    if sum(counts.values()) < stored.events and all(path and os.path.exists(path) for path in paths):
        return ()
    return old.execute(f"SELECT key, source, {events.COLUMNS} {sound} ORDER BY id", bounds)


def _facts(old: sqlite3.Connection, stored: sessions.Stored) -> tuple[dict[str, Any], int]:
    sql = "SELECT facts, last_at FROM digests WHERE session = ? AND json_valid(facts)"
    if row := old.execute(sql, (stored.number,)).fetchone():
        return json.loads(row[0]), row[1]
    facts = {"cwd": stored.cwd, "branch": stored.branch, "chat": stored.chat}
    facts["title"] = None if stored.other_titles else stored.title  # then it was drawn from the prompts
    return {name: value for name, value in facts.items() if value}, 0
