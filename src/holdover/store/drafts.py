"""New sessions, made ready away from the store: without its lock, in any process, and many to a write.

Whatever is out of the ordinary, such as a source that cannot be read, gives no draft and is left to the
indexer.
"""

from __future__ import annotations

from holdover import agents
from holdover.digest.fold import Fold
from holdover.record import Record
from holdover.store import copies, digests, events, members, recorded, search_index, sessions
from holdover.store.survey import version_of
from holdover.store.writer import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from holdover.store.backlog import Waiting
    from holdover.store.database import Database
    from holdover.store.indexer import Indexer

LONGEST = 16 * 2**20  # bytes of source; what is kept of more would seldom fit in a ledger


class Order(Record):
    """All that it takes to draft a session."""

    agent: str
    family: list[members.Member]
    title: str | None


class Draft(Record):
    rows: list[events.Row]
    passages: list[search_index.Row]
    anchors: list[int]
    bookmarks: list[members.Bookmark]
    facts: dict[str, Any]
    digest: digests.Digest


def order(indexer: Indexer, waiting: Waiting) -> Order | None:
    if waiting.subagent or waiting.size > LONGEST:
        return None
    family = members.of(indexer.db, waiting.agent, waiting.id)
    if family and all(member.pending and member.readable and member.state is None for member in family):
        return Order(waiting.agent, family, indexer.title(agents.load(waiting.agent), waiting.id))
    return None


def make(order: Order) -> Draft | None:
    agent, family, head = agents.load(order.agent), order.family, order.family[0].head
    ledger = Ledger(Fold(head.cwd))
    try:
        ledger.add_all(members.merged([members.stream(agent, member) for member in family]))
        facts = members.facts(family, order.title)
        by_number = {event.at: event for _, _, event in ledger.held.values()}
        digest = digests.make(ledger, head, facts, version_of(agent), by_number.__getitem__)
        return Draft(
            ledger.rows(), ledger.passages(), ledger.anchors, members.bookmarks(family), facts, digest
        )
    except Exception:
        return None  # the indexer will meet the same, and report it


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
