"""The answer of `why`, laid out like a brief."""

from __future__ import annotations

from datetime import datetime

from holdover.brief.wording import Wording, ago, shorten
from holdover.history import log_text
from holdover.history.citing import row
from holdover.model import Line
from holdover.reports import Change, Why
from holdover.store.database import Database


def of(db: Database, why: Why) -> str:
    parts = [" ".join(why.notes), *("\n".join(_change(db, change)) for change in why.changes)]
    if why.more:
        parts.append("Earlier threads changed it too; a higher limit lists them.")
    return "\n\n".join(filter(None, parts))


def _change(db: Database, change: Change) -> list[str]:
    session = change.session
    wording = Wording(session.cwd, "")
    when = change.changed_at and ago(datetime.fromisoformat(change.changed_at).timestamp())
    thread = f'in the thread "{shorten(wording.plain(change.title), 60)}" ({change.thread})'
    facts = (when, session.origin, session.agent, session.branch, thread)
    rows = [
        ("Before", Line(shorten(wording.plain(goal.text).lstrip("# "), 170), goal.at, goal.session))
        for goal in [change.goal]
        if goal
    ]
    for step in change.steps:
        rows += [("Asked", step.request)] if step.request else []
        rows += [("" if place else "Why", reason) for place, reason in enumerate(step.reasons)]
    rows += [("Dead end", Line(wording.plain(line.text), line.at, line.session)) for line in change.dead_ends]
    if change.reverted:
        rows.append(("Undone", Line("The session put the file back as it was.", None)))
    for made in change.commits:
        guess = (
            "" if made.session or change.evidence else ", the file's next, which this thread did not record"
        )
        rows.append(("Commit", Line(log_text.commit(made) + guess, made.at, made.session)))
    rows += [("PR", line) for line in change.pull_requests]
    if change.evidence:
        rows.append(("Evidence", Line(change.evidence, None)))
    return [" · ".join(filter(None, facts)), *(row(db, label, line) for label, line in rows)]
