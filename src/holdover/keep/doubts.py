"""The later words of the user's that may change a memory. Both are told, until the user settles it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from holdover.keep import changes, review
from holdover.keep.known import Known
from holdover.keep.meaning import Meaning
from holdover.keep.scope import MemoryScope, is_users, present
from holdover.model import Event, Memory
from holdover.store import events, memories, sessions
from holdover.store.database import Database
from holdover.store.memories import Row
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED

MOST = 2  # later statements that are told with one memory
LONGEST_PROMPT = 4000


class Doubts:
    """`active` are the scope's memories in force, the latest first."""

    def __init__(self, scope: MemoryScope) -> None:
        self.scope = scope
        self.db = scope.db
        review.catch_up(self.db)
        self.active = scope.rows()
        self._confirmed = memories.confirmed(self.db)
        self._found: dict[str, list[Row]] = {}

    def on(self, row: Row) -> list[Row]:
        """The latest statements that may change a memory, in the order in which they were made."""
        if row.id not in self._found:
            self._found[row.id] = self._look_for(row)
        return self._found[row.id]

    def _look_for(self, row: Row) -> list[Row]:
        meaning = self.known.meaning(row.text)
        found: dict[str, Row] = {}
        for later in self.known.near(meaning):
            if self._is_open(row, later) and self._may_change(later, row):
                found.setdefault(later.text, later)
        return list(found.values())[:MOST][::-1]

    def presented(self) -> list[Memory]:
        return [
            replace(present(self.db, row), doubts=[later.text for later in self.on(row)])
            for row in self.active
        ]

    def _is_open(self, row: Row, later: Row) -> bool:
        if later.stated <= row.stated or (later.at and (later.session, later.at) == (row.session, row.at)):
            return False
        settled = max(self._confirmed.get(row.id, 0), self._confirmed.get(later.id, 0))
        return later.stated > settled

    def _may_change(self, later: Row, row: Row) -> bool:
        if later.state == "proposed" and later.replaces == row.id:
            return True
        return changes.may_change(self.known.meaning(later.text), self.known.meaning(row.text))

    @cached_property
    def known(self) -> Known:
        """The memories, the proposals that bear on one, and such words in sessions that are not yet kept."""
        doubting = memories.doubting(self.db)
        rows = self.active + [row for row in self.scope.rows(memories.PROPOSED) if row.id in doubting]
        known = Known(self.db, sorted(rows, key=lambda row: -row.stated))
        oldest = min((row.stated for row in self.active), default=None)
        for stored in self.scope.sessions_since(oldest, kept=False) if oldest is not None else ():
            prompts = events.prompts(self.db, stored.number, memories.progress(self.db, stored)[0])
            for row in self._not_yet_kept(stored, prompts, known):
                known.add(row)
        return known

    def add_unsaved(self, fallback: Database, stored: Stored) -> None:
        """Take in the user's words in a session that could not be saved, as far as the store lacks them."""
        saved = sessions.by_id(self.db, UNRESTRICTED, stored.agent, stored.id)
        saved_until = saved.ended if saved else 0
        if is_users(fallback, stored) and self.scope.viewer.sees_chat(stored.chat):
            prompts = [each for each in events.prompts(fallback, stored.number) if each.time > saved_until]
            for row in self._not_yet_kept(stored, prompts, self.known):
                self.known.add(row)
            self._found.clear()

    def _not_yet_kept(self, stored: Stored, prompts: list[Event], known: Known) -> list[Row]:
        if not any(known.near(Meaning(prompt.text[:LONGEST_PROMPT])) for prompt in prompts):
            return []  # which spares a hook the rules' patterns
        from holdover.keep import rules  # late: most starts never need them

        times = {prompt.at: min(prompt.time or stored.ended, stored.ended) for prompt in prompts}
        return [
            replace(
                Row(memories.new_id(), found.text, found.kind, "proposed", None, None, times[found.at]),
                session=stored.id,
                at=found.at,
            )
            for found in rules.findings(prompts)
            if found.own
        ]
