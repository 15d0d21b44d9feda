"""Saving what a session amounts to, once its events are written."""

from __future__ import annotations

import json
import zlib
from dataclasses import dataclass, replace
from typing import Any

from holdover.agents.base import Head
from holdover.digest.conclude import conclude
from holdover.digest.story import Lookup
from holdover.model import Need
from holdover.store import dating, events, former, loops, search_index, withdrawing
from holdover.store.database import Database
from holdover.store.writer import Ledger, Writer

TITLES = ("title", "named")  # among the facts


@dataclass
class DigestRecord:
    """`columns` are for the session's row, and `saved` for its row in `digests`."""

    title: str
    cwd: str | None
    remote: str | None
    places: list[str | None]
    need: Need | None
    columns: dict[str, object]
    saved: tuple[str, int, str, str, bytes]


def save(writer: Writer, head: Head, facts: dict[str, Any], version: str) -> None:
    db, number = writer.db, writer.session
    store(db, number, make(writer, head, facts, version, lambda at: events.around(db, number, at)[0]))
    withdrawing.of_excluded_events(db, number, writer.fenced_off)


def make(ledger: Ledger, head: Head, facts: dict[str, Any], version: str, event: Lookup) -> DigestRecord:
    facts = {
        name: value
        for name, value in facts.items()
        if not (name in TITLES and value and ledger.is_erased(value))
    }
    if ledger.opening_undone or facts.get("stale_title"):
        facts["stale_title"] = True
        facts.pop("title", None)
    if ledger.fence:
        facts = ledger.fence.amended(facts)
    if ledger.undone:
        facts["undone"] = sorted(ledger.undone.union(facts.get("undone", ())))
    state, cwd = ledger.state, facts.get("cwd") or head.cwd
    digest = conclude(state, facts, event)
    claims = digest.claims
    if not state.ended:  # its records carry no times
        claims.started = claims.ended = head.last
        claims.edits = [replace(edit, time=head.last) for edit in claims.edits]
        claims.commits = [replace(commit, time=head.last) for commit in claims.commits]
    dating.bring_back(claims, facts, ledger.last_at, head.last)
    columns = {
        "title": digest.title,
        "other_titles": "\n".join(digest.other_titles),
        "cwd": cwd,
        "branch": digest.branch,
        "chat": facts.get("chat"),
        "started": claims.started or claims.ended,
        "ended": claims.ended,
        "events": ledger.count,
        "prompts": state.prompts,
        "ending": digest.ending,
        "unfinished": digest.unfinished,
        "headless": not facts["attended"] if "attended" in facts else facts.get("headless", head.headless),
        "subagent": head.parent is not None,
        "opening_plan": digest.opening_plan,
        "closing_plan": digest.closing_plan,
    }
    if "continues" in facts:  # else it may have been found to be a copy
        columns["continues"] = facts["continues"]
    places = [digest.branch, *(artifact.value for artifact in claims.artifacts)]
    saved = (version, ledger.last_at, json.dumps(facts), digest.dump(), zlib.compress(state.dump(), 1))
    return DigestRecord(digest.title, cwd, facts.get("remote"), places, loops.need_of(digest), columns, saved)


def store(
    db: Database, number: int, record: DigestRecord, later: list[search_index.Row] | None = None
) -> None:
    """Bring the session's row, its digest, its loop and its label in the search index up to date."""
    filed = db.value("SELECT cwd FROM sessions WHERE number = ?", number)
    assignments = ", ".join(f"{name} = ?" for name in record.columns)
    db.run(f"UPDATE sessions SET {assignments} WHERE number = ?", *record.columns.values(), number)
    db.run("INSERT OR REPLACE INTO digests VALUES (?, ?, ?, ?, ?, ?)", number, *record.saved)
    former.file_session(db, number, filed, record.remote)
    loops.note(db, number, record.need)
    withdrawing.of_rewound_turns(db, number)
    remote = db.value("SELECT remote FROM folders WHERE path = ?", record.cwd)
    places = "\n".join(filter(None, [record.cwd, remote, *record.places]))
    search_index.label(db, number, record.title, places, later)
