"""Saving what a session amounts to, once its events are written."""

from __future__ import annotations

import json
import zlib

from holdover.digest.conclude import conclude
from holdover.store import events, loops, search_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from holdover.agents.base import Head
    from holdover.store.writer import Writer


def save(writer: Writer, head: Head, facts: dict[str, Any], version: str) -> None:
    """Bring the session's row, its digest and its label in the search index up to date."""
    db, number, fold = writer.db, writer.session, writer.fold
    cwd = facts.get("cwd") or head.cwd
    gist = conclude(fold, facts, lambda at: events.around(db, number, at)[0])
    if not fold.ended:  # its records carry no times
        claims = gist.claims
        claims.started = claims.ended = head.last
        claims.edits = [edit.replace(time=head.last) for edit in claims.edits]
        claims.commits = [commit.replace(time=head.last) for commit in claims.commits]
    db.run(
        """UPDATE sessions SET title = ?, other_titles = ?, cwd = ?, branch = ?, chat = ?, started = ?,
        ended = ?, events = ?, prompts = ?, ending = ?, unfinished = ?, headless = ?, subagent = ?,
        continues = coalesce(?, continues), opening_plan = ?, closing_plan = ? WHERE number = ?""",
        *(gist.title, "\n".join(gist.other_titles), cwd, gist.branch, facts.get("chat")),
        *(fold.started or head.last, fold.ended or head.last),
        *(writer.count, fold.prompts, gist.ending, gist.unfinished, facts.get("headless", head.headless)),
        *(head.parent is not None, facts.get("continues"), gist.opening_plan, gist.closing_plan, number),
    )
    db.run(
        "INSERT OR REPLACE INTO digests VALUES (?, ?, ?, ?, ?, ?)",
        *(number, version, writer.last_at, json.dumps(facts), gist.dump(), zlib.compress(fold.dump(), 1)),
    )
    loops.note(db, number, gist)
    remote = db.value("SELECT remote FROM folders WHERE path = ?", cwd)
    places = [cwd, remote, gist.branch, *(artifact.value for artifact in gist.claims.artifacts)]
    search_index.label(db, number, gist.title, "\n".join(filter(None, places)), writer.later)
