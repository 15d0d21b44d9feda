"""The sessions that a search may see, and their part of the index."""

from __future__ import annotations

import json
import time
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace

from holdover.find.choose import IN_CHATS, Scope
from holdover.store import events, search_index, sessions
from holdover.store.database import Database
from holdover.store.search_index import SESSION_SHIFT, first_row
from holdover.store.search_text import calls_holdover, is_unspaced
from holdover.store.sessions import Stored

FEW = 200  # so many sessions are cut out of a common word's passages sooner than each passage is tested
JUST_NOW = 300  # seconds; the agent may have waited for permission to make the call
# A fork's inherited events count for its origin alone, and so does a title that came with them.
_SESSIONS = f"""
    SELECT number, max(1, passages * (events - inherited) / max(events, 1)), started, ended, inherited,
        inherited AND sessions.title IN (SELECT title FROM sessions AS o WHERE o.id = sessions.continues)
    FROM sessions CROSS JOIN search_labels ON session = number
    WHERE {sessions.LISTED} AND {IN_CHATS} AND agent = coalesce(?, agent)
"""


def without_asker(db: Database, scope: Scope) -> Scope:
    """Also without a session that is calling Holdover just now, as it holds the query word for word.

    Not every agent names its session to the programs that it runs, and none does to an MCP server.
    """
    asking = []
    sql = f"SELECT {events.COLUMNS} FROM events WHERE {events.OF_SESSION} ORDER BY id DESC LIMIT 3"
    for stored in sessions.where(db, "ended > ? AND ending != 'done'", time.time() - JUST_NOW):
        if any(calls_holdover(events.from_row(row)) for row in db.rows(sql, *events.bounds(stored.number))):
            asking.append(stored.id)
    return replace(scope, without=scope.without + asking)


class Field:
    """`folders` is None for every project. `sizes` counts each session's passages."""

    def __init__(
        self,
        db: Database,
        scope: Scope,
        folders: Collection[str] | None,
        excluded: Collection[str],
        *,
        branch: str | None = None,
        since: float | None = None,
        before: float | None = None,
    ) -> None:
        self.db = db
        listed = "(SELECT value FROM json_each(?))"
        filters = {
            f"cwd IN {listed}": None if folders is None else json.dumps(list(folders)),
            f"coalesce(cwd, '') NOT IN {listed}": json.dumps(list(excluded)) if excluded else None,
            f"id NOT IN {listed}": json.dumps(scope.without) if scope.without else None,
            "branch = ?": branch and branch.encode(errors="replace").decode(),
            "ended >= ?": since,
            "started < ?": before,
        }
        used = {condition: value for condition, value in filters.items() if value is not None}
        rows = db.rows(" AND ".join([_SESSIONS, *used]), scope.chats(), scope.agent, *used.values())
        self.sizes: dict[int, int] = {row[0]: row[1] for row in rows}
        self.times: dict[int, tuple[float, float]] = {row[0]: row[2:4] for row in rows}
        # The stretches of the index that are not seen: inherited events and, if they are few, other sessions.
        self._hidden = [
            (first_row(row[0], 0 if row[5] else 1), first_row(row[0], row[4] + 1)) for row in rows if row[4]
        ]
        last = max(self.sizes, default=0)
        self._hides_few = last - len(self.sizes) <= FEW
        if self._hides_few:
            self._hidden += [(first_row(n), first_row(n + 1)) for n in range(last) if n not in self.sizes]
            self._hidden.append((first_row(last + 1), 2**63))

    def holding(self, word: str, *, prefix: bool = False) -> list[int]:
        """The passages that hold a word, in order."""
        prefix = prefix or (len(word) == 1 and is_unspaced(word))
        return self.visible(search_index.holding(self.db, word, prefix=prefix))

    def visible(self, rows: list[int]) -> list[int]:
        sizes = self.sizes
        rows = rows[:] if self._hides_few else [row for row in rows if row >> SESSION_SHIFT in sizes]
        for first, end in self._hidden:
            del rows[bisect_left(rows, first) : bisect_left(rows, end)]
        return rows

    def stored(self, number: int) -> Stored:
        return next(sessions.where(self.db, "number = ?", number))
