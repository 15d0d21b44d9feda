"""Saving what a session amounts to, once its events are written."""

from __future__ import annotations

import json
import zlib
from dataclasses import replace
from typing import Any

from holdover.agents.base import Head
from holdover.digest.conclude import conclude
from holdover.store import dating, events, former, loops, notes, search_index, strays, threads, withdrawing
from holdover.store.writer import Writer
from holdover.system.paths import former_root

TITLES = ("title", "named")  # among the facts


def save(writer: Writer, head: Head, facts: dict[str, Any], version: str) -> None:
    """Bring the session's row, its digest, its loop and its label up to date. Its thread becomes due."""
    db, number, state = writer.db, writer.session, writer.state
    facts = _amended(facts, writer)
    cwd = facts.get("cwd") or head.cwd
    digest = conclude(state, facts, lambda at: events.around(db, number, at)[0])
    cwd = strays.filed(db, facts, cwd, digest)
    claims = digest.claims
    if not state.ended:  # its records carry no times
        claims.started = claims.ended = head.last
        claims.edits = [replace(edit, time=head.last) for edit in claims.edits]
        claims.commits = [replace(commit, time=head.last) for commit in claims.commits]
    dating.bring_back(claims, facts, writer.last_at, head.last)
    columns = {
        "title": digest.title,
        "other_titles": "\n".join(digest.other_titles),
        "cwd": cwd,
        "branch": digest.branch,
        "chat": facts.get("chat"),
        "started": claims.started or claims.ended,
        "ended": claims.ended,
        "events": writer.count,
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

    filed = db.value("SELECT cwd FROM sessions WHERE number = ?", number)
    assignments = ", ".join(f"{name} = ?" for name in columns)
    db.run(f"UPDATE sessions SET {assignments} WHERE number = ?", *columns.values(), number)
    saved = (version, writer.last_at, json.dumps(facts), digest.dump(), zlib.compress(state.dump(), 1))
    db.run("INSERT OR REPLACE INTO digests VALUES (?, ?, ?, ?, ?, ?)", number, *saved)
    if strays.TIED not in facts or former_root(filed or ""):  # its traces say more than its time
        former.file_session(db, number, filed, facts.get("remote"))
    strays.note(db, number, cwd, facts.get("remote"))
    if cwd != head.cwd:
        sql = """UPDATE sources SET later_cwd = ?1 WHERE session = ?2
            AND +agent = (SELECT agent FROM sessions WHERE number = ?3)"""
        db.run(sql, cwd, head.id, number)
    loops.note(db, number, loops.need_of(digest))
    threads.note_change(db, number)
    withdrawing.of_rewound_turns(db, number)
    remote = db.value("SELECT remote FROM folders WHERE path = ?", cwd)
    places = [cwd, remote, digest.branch, *(artifact.value for artifact in claims.artifacts)]
    search_index.label(db, number, digest.title, "\n".join(filter(None, places)))
    notes.index(db, number)
    withdrawing.of_excluded_events(db, number, writer.fenced_off)


def _amended(facts: dict[str, Any], writer: Writer) -> dict[str, Any]:
    """The facts, after what the writer has found to be erased, rewound or excluded."""
    facts = {
        name: value
        for name, value in facts.items()
        if not (name in TITLES and value and writer.is_erased(value))
    }
    if writer.opening_undone or facts.get("stale_title"):
        facts["stale_title"] = True
        facts.pop("title", None)
    if writer.fence:
        facts = writer.fence.amended(facts)
    if writer.undone:
        facts["undone"] = sorted(writer.undone.union(facts.get("undone", ())))
    return facts
