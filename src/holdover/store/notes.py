"""Notes: handoffs that were written on purpose. Each is kept with a session, and so belongs to its thread."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable
from dataclasses import asdict, field, replace
from typing import Any

from holdover.errors import UsageError
from holdover.light import light_dataclass
from holdover.model import Author
from holdover.store import search_index, threads
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import JSON_LIST

PREFIX = "n-"
LONGEST = 8000  # characters, all parts together
_COLUMNS = "id, session, author, written, changed, is_local, content"


@light_dataclass
class Content:
    text: str = ""
    decided: list[str] = field(default_factory=list)
    dead_ends: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)
    next: str | None = None

    def parts(self) -> list[str]:
        return [part for part in (self.text, *self.decided, *self.dead_ends, *self.open, self.next) if part]

    def cleaned(self) -> Content:
        """Without secrets, terminal controls and blank items."""

        def items(given: list[str]) -> list[str]:
            return list(dict.fromkeys(filter(None, (scrub(item).strip() for item in given))))

        step = scrub(self.next or "").strip() or None
        return Content(
            scrub(self.text).strip(), items(self.decided), items(self.dead_ends), items(self.open), step
        )


@light_dataclass
class Row:
    """`session` is `agent:id`. Of a forgotten note the `content` is empty, so that no copy brings it back."""

    id: str
    session: str
    author: Author
    written: float
    changed: float
    is_local: bool  # it was written or forgotten here, and has not come back from elsewhere since
    content: Content

    @property
    def session_id(self) -> str:
        return self.session.partition(":")[2]


def add(
    db: Database, stored: Stored, author: Author, content: Content, *, written: float | None = None
) -> Row:
    if (length := sum(map(len, content.parts()))) > LONGEST:
        raise UsageError(f"the note has {length:,} characters; the limit is {LONGEST:,}")
    content = content.cleaned()
    if not content.parts():
        raise UsageError("the note is empty: say where the work stands, or what comes next")
    now = time.time()
    row = Row(PREFIX + os.urandom(6).hex(), threads.key(stored), author, written or now, now, True, content)
    save(db, stored, row)
    return row


def erase(db: Database, stored: Stored, row: Row) -> None:
    save(db, stored, replace(row, changed=time.time(), is_local=True, content=Content()))


def save(db: Database, stored: Stored, row: Row) -> None:
    """Search and the session's thread learn of it."""
    content = json.dumps(asdict(row.content), ensure_ascii=False) if row.content.parts() else ""
    values = (row.id, row.session, row.author, row.written, row.changed, row.is_local, content)
    db.run(f"INSERT OR REPLACE INTO notes ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", *values)
    index(db, stored.number)
    db.run("INSERT OR IGNORE INTO threads_due VALUES (?)", stored.number)


def index(db: Database, number: int) -> None:
    """Make a session's notes searchable. While one says what is left, the session counts as unfinished."""
    sql = "SELECT agent || ':' || id FROM sessions WHERE number = ?"
    found = _where(db, f"session = ({sql}) AND content != ''", number)
    search_index.label_notes(db, number, "\n".join(part for row in found for part in row.content.parts()))
    if found and found[-1].author != "model" and (found[-1].content.next or found[-1].content.open):
        db.run("UPDATE sessions SET unfinished = 1 WHERE number = ?", number)


def of_session(db: Database, stored: Stored, *, forgotten: bool = False) -> list[Row]:
    """The oldest first."""
    return _where(db, "session = ? AND (? OR content != '')", threads.key(stored), forgotten)


def of_sessions(db: Database, members: Iterable[Stored]) -> list[Row]:
    return _where(
        db, f"session IN {JSON_LIST} AND content != ''", json.dumps(list(map(threads.key, members)))
    )


def every(db: Database) -> list[Row]:
    return _where(db, "content != ''")


def by_id(db: Database, note: str) -> Row | None:
    return next(iter(_where(db, "id = ?", note)), None)


def delete_of_session(db: Database, stored: Stored) -> None:
    db.run("DELETE FROM notes WHERE session = ?", threads.key(stored))


def _where(db: Database, condition: str, *values: object) -> list[Row]:
    sql = f"SELECT {_COLUMNS} FROM notes WHERE {condition} ORDER BY written, changed"
    return [_row(*columns) for columns in db.rows(sql, *values)]


def _row(*columns: Any) -> Row:
    note, session, author, written, changed, is_local, content = columns
    return Row(
        note, session, author, written, changed, bool(is_local), Content(**json.loads(content or "{}"))
    )
