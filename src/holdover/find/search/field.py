"""The sessions that a search may see, and their part of the index."""

from __future__ import annotations

import time
from bisect import bisect_left

from holdover.store import events, search_index, sessions
from holdover.store.database import Database
from holdover.store.search_index import SESSION_SHIFT, first_row
from holdover.store.search_text import calls_holdover, is_unspaced
from holdover.store.sessions import Filter, Searched, Stored
from holdover.store.viewer import UNRESTRICTED, Viewer

FEW = 200  # so many sessions are cut out of a common word's passages sooner than each passage is tested
JUST_NOW = 300  # seconds; the agent may have waited for permission to make the call


def without_asker(db: Database, viewer: Viewer) -> Viewer:
    """Also without a session that is calling Holdover just now, as it holds the query word for word.

    Not every agent names its session to the programs that it runs, and none does to an MCP server.
    """
    return viewer.without(
        stored.id
        for stored in sessions.active_since(db, UNRESTRICTED, time.time() - JUST_NOW)
        if stored.ending != "done" and any(map(calls_holdover, events.latest(db, stored.number, 3)))
    )


class Field:
    """`sizes` counts each session's passages."""

    def __init__(self, db: Database, viewer: Viewer, wanted: Filter) -> None:
        self.db = db
        self.viewer = viewer
        found = sessions.searched(db, viewer, wanted)
        self.sizes = {each.number: each.passages for each in found}
        self.times = {each.number: (each.started, each.ended) for each in found}
        # The stretches of the index that are not seen: inherited events and, if they are few, other sessions.
        self._hidden = [_inherited_rows(each) for each in found if each.inherited]
        last = max(self.sizes, default=0)
        self._hides_few = last - len(self.sizes) <= FEW
        if self._hides_few:
            self._hidden += [(first_row(n), first_row(n + 1)) for n in range(last) if n not in self.sizes]
            self._hidden.append((first_row(last + 1), 2**63))

    def holding(self, word: str, *, prefix: bool = False) -> list[int]:
        """The passages that hold a word, in order."""
        prefix = prefix or (len(word) == 1 and is_unspaced(word))
        return self.visible(search_index.holding(self.db, word, prefix=prefix))

    def is_known(self, word: str) -> bool:
        """Whether the viewer may see a word anywhere, also in the sessions that are not wanted."""
        numbers = {row >> SESSION_SHIFT for row in search_index.holding(self.db, word)}
        return bool(numbers and sessions.searched(self.db, self.viewer, Filter(numbers=numbers)))

    def visible(self, rows: list[int]) -> list[int]:
        sizes = self.sizes
        rows = rows[:] if self._hides_few else [row for row in rows if row >> SESSION_SHIFT in sizes]
        for first, end in self._hidden:
            del rows[bisect_left(rows, first) : bisect_left(rows, end)]
        return rows

    def stored(self, number: int) -> Stored:
        """One of the sessions in `sizes`, which the viewer has been found to see."""
        stored = sessions.by_number(self.db, UNRESTRICTED, number)
        assert stored
        return stored


def _inherited_rows(fork: Searched) -> tuple[int, int]:
    first = 0 if fork.has_inherited_title else 1
    return first_row(fork.number, first), first_row(fork.number, fork.inherited + 1)
