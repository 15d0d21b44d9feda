"""New sessions, made ready away from the store: without its lock, in any process, and many to a write.

Whatever is out of the ordinary, such as a source that cannot be read, gives no draft and is left to the
indexer.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from holdover import agents
from holdover.agents.templates import Template
from holdover.config import Config
from holdover.digest.state import DigestState
from holdover.store import copies, digests, events, members, recorded, search_index, sessions
from holdover.store.backlog import Waiting
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.store.indexer import Indexer
from holdover.store.survey import version_of
from holdover.store.writer import Ledger, Overflow, stretches

LONGEST = 16 * 2**20  # bytes of source; what is kept of more would seldom fit in a ledger


@dataclass
class Order:
    """All that it takes to draft a session."""

    agent: str
    family: list[members.Member]
    outside: dict[str, Any]  # facts
    templates: list[Template]
    config: Config


@dataclass
class Draft:
    rows: list[events.Row]
    passages: list[search_index.Row]
    anchors: list[int]
    bookmarks: list[members.Bookmark]
    facts: dict[str, Any]
    digest: digests.DigestRecord


def order(indexer: Indexer, waiting: Waiting) -> Order | None:
    if waiting.subagent or waiting.size > LONGEST:
        return None
    family = members.of(indexer.db, waiting.agent, waiting.id)
    if family and all(member.pending and member.readable and member.state is None for member in family):
        agent, cwd = agents.load(waiting.agent), family[0].head.cwd
        return Order(
            agent.name,
            family,
            indexer.outside(agent, waiting.id),
            indexer.templates(agent, cwd),
            indexer.config,
        )
    return None


def make(orders: list[Order]) -> list[Draft | None]:
    """Each step is taken for all the sessions before the next, which keeps the processor's caches warm."""
    works = [_Work(order) for order in orders]
    for step in (_Work.read, _Work.state, _Work.conclude, _Work.pack):
        for work in works:
            try:
                if not work.failed:
                    step(work)
            except Exception:
                work.failed = True  # the indexer will meet the same, and report it
    return [work.draft for work in works]


class _Work:
    def __init__(self, order: Order) -> None:
        self.order = order
        self.agent = agents.load(order.agent)
        self.ledger = Ledger(DigestState.begin(order.family[0].head.cwd))
        self.ledger.templates = order.templates
        self.ledger.fence = Fence(order.config, shell_stays=self.agent.shell_stays)
        self.failed = False
        self.draft: Draft | None = None

    def read(self) -> None:
        streams = members.merged([members.stream(self.agent, member) for member in self.order.family])
        self.items, *more = islice(stretches(streams, LONGEST), 2)
        if more:  # it was compressed, or its size is an estimate
            self.items.clear()
            raise Overflow

    def state(self) -> None:
        for item in self.items:
            self.ledger.add(*item)
        self.items.clear()

    def conclude(self) -> None:
        family, ledger = self.order.family, self.ledger
        event = {event.at: event for _, _, event in ledger.held.values()}.__getitem__
        self.facts = members.facts(family, self.order.outside)
        self.digest = digests.make(ledger, family[0].head, self.facts, version_of(self.agent), event)

    def pack(self) -> None:
        ledger, bookmarks = self.ledger, members.bookmarks(self.order.family)
        self.draft = Draft(
            ledger.rows(), ledger.passages(), ledger.anchors, bookmarks, self.facts, self.digest
        )
        ledger.held.clear()


def store(indexer: Indexer, drafted: Iterable[tuple[Order, Draft]]) -> set[tuple[str, str]]:
    """Returns the agents and ids of those stored. A draft that the store has overtaken is dropped."""
    db, done, skipped = indexer.db, set(), 0
    passages: list[search_index.Row] = []
    with db.writing():
        for order, draft in drafted:
            if not _is_due(db, order):
                continue
            head = order.family[0].head
            number = sessions.add(db, order.agent, head.id)
            db.run_many("UPDATE sources SET pending = 0 WHERE id = ?", [(m.number,) for m in order.family])
            events.insert(db, number, draft.rows)
            search_index.add(db, number, draft.passages, passages)
            for bookmark in draft.bookmarks:
                members.save(db, bookmark)
                skipped += bookmark[1]
            indexer.look_at_folder(head, draft.facts)
            digests.store(db, number, draft.digest, passages)
            copies.link(db, number, draft.anchors)
            done.add((order.agent, head.id))
        search_index.insert(db, passages)
    indexer.report.added += len(done)
    indexer.report.skipped_lines += skipped
    return done


def _is_due(db: Database, order: Order) -> bool:
    """Whether its sources are as they were, and nothing stands in the store under any of their ids."""
    sql = """SELECT 1 FROM sources WHERE id = ? AND stamp = ? AND pending
        AND NOT EXISTS (SELECT 1 FROM sessions WHERE sessions.id = session)"""
    return all(db.value(sql, m.number, m.source.stamp) for m in order.family) and not recorded.is_forgotten(
        db, order.agent, order.family[0].head.id
    )
