"""The memories of a scope, looked up by their words, so that none is compared with all the others."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from holdover.keep.meaning import Meaning
from holdover.store import memories
from holdover.store.database import Database
from holdover.store.memories import LIVE, Row

COMMON = 12  # a word that more memories hold says little, so only the latest of them are looked at


class Known:
    """`rows` are given with the latest first."""

    def __init__(self, db: Database, rows: list[Row]) -> None:
        self.db = db
        self.rows: dict[str, Row] = {}
        self._meanings: dict[str, Meaning] = {}
        self._by_topic: dict[str, list[str]] = defaultdict(list)
        self._by_words: dict[frozenset[str], list[str]] = defaultdict(list)
        self._by_event: dict[tuple[str | None, int | None], list[str]] = defaultdict(list)
        for row in reversed(rows):
            self.add(row)

    def meaning(self, text: str) -> Meaning:
        if text not in self._meanings:
            self._meanings[text] = Meaning(text)
        return self._meanings[text]

    def note(self, row: Row) -> None:
        """Take in a memory that has just been saved."""
        self._by_fingerprint[self.meaning(row.text).fingerprint()].add(row.id)
        self.add(row)

    def near(self, meaning: Meaning) -> list[Row]:
        """The active and proposed memories that share a topic with this, the latest first."""
        found = set(self._by_words[frozenset(meaning.every)])
        for topic in meaning.topics:
            found.update(self._by_topic[topic][-COMMON:])
        live = (self.rows[memory] for memory in found if self.rows[memory].state in LIVE)
        return sorted(live, key=lambda row: (-row.stated, row.id))

    def rarity(self, topic: str) -> float:
        """From 1, for a topic of one memory alone, towards 0."""
        return 1 / (len(self._by_topic[topic]) or 1)

    def once_worded(self, meaning: Meaning) -> list[Row]:
        """The memories that have, or once had, this wording: also those that are erased."""
        return [self.rows[memory] for memory in self._by_fingerprint[meaning.fingerprint()]]

    def from_event(self, row: Row) -> list[Row]:
        return [self.rows[memory] for memory in self._by_event[row.session, row.at]]

    def add(self, row: Row) -> None:
        old = self.rows.get(row.id)
        self.rows[row.id] = row
        if old and old.text == row.text:
            return
        self._by_event[row.session, row.at].append(row.id)
        if row.state in LIVE:
            meaning = self.meaning(row.text)
            self._by_words[frozenset(meaning.every)].append(row.id)
            for topic in meaning.topics:
                self._by_topic[topic].append(row.id)

    @cached_property
    def _by_fingerprint(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for fingerprint, memory in memories.fingerprints(self.db, self.rows.values()):
            found[fingerprint].add(memory)
        return found
