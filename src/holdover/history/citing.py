"""Rows of text that cite events of several sessions."""

from __future__ import annotations

from holdover.model import Line
from holdover.store import sessions
from holdover.store.database import Database
from holdover.store.viewer import UNRESTRICTED


def citation(db: Database, at: int | None, session: str | None) -> str:
    """As `holdover show` takes it. A line with a session and no event is a note's."""
    if not session:
        return ""
    found = sessions.with_id(db, UNRESTRICTED, session)
    return f"  {sessions.short_id(db, found[0])}#{at}" if found and at else "  (note)"


def row(db: Database, label: str, line: Line) -> str:
    return f"  {label:<9}{' '.join(line.text.split())}{citation(db, line.at, line.session)}"
