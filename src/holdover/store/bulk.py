"""A long backlog, such as the first: workers draft batches of sessions while this process stores them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from holdover.store import drafts
from holdover.store.backlog import Waiting
from holdover.store.database import Database
from holdover.system import crew

if TYPE_CHECKING:
    from holdover.store.sync import Progress, Sync


BATCH_BYTES, BATCH_SESSIONS = 8 * 2**20, 200
WORKERS = 2  # they draft about as fast as one process can store
WORTH_WORKERS = 32 * 2**20  # bytes that repay starting them
MOST_CACHED = 16 * 2**20


def read(sync: Sync, queue: Sequence[Waiting], progress: Progress | None) -> None:
    done, total = 0, sum(waiting.size for waiting in queue)
    batches = list(_batches(queue))
    orders = ([order for each in batch if (order := drafts.order(sync.indexer, each))] for batch in batches)
    workers = WORKERS if total >= WORTH_WORKERS and len(batches) > 1 and crew.cores() > 1 else 0
    with _roomy(sync.db, total), closing(crew.mapped(drafts.make, orders, workers)) as results:
        for batch, (ordered, made) in zip(batches, results, strict=True):
            drafted = [(order, draft) for order, draft in zip(ordered, made, strict=True) if draft]
            stored = drafts.store(sync.indexer, drafted) if drafted else set()
            sync.read([waiting for waiting in batch if (waiting.agent, waiting.id) not in stored])
            done += sum(waiting.size for waiting in batch)
            if progress:
                progress(done, total)


@contextmanager
def _roomy(db: Database, total: int) -> Iterator[None]:
    """Each batch writes all over the index of events' keys, which takes about 1/150 of the sources' size.

    So that index is kept in the cache, and copied from the log to the file less often.
    """
    pages = min(total // 150, MOST_CACHED) // 4096
    before = {name: db.value(f"PRAGMA {name}") for name in ("cache_size", "wal_autocheckpoint")}
    db.run(f"PRAGMA cache_size = {max(pages, 500)}")
    db.run(f"PRAGMA wal_autocheckpoint = {max(5 * pages, 1000)}")
    try:
        yield
    finally:
        db.run(f"PRAGMA journal_size_limit = {BATCH_BYTES}")  # the log shrinks again when it is next emptied
        for name, value in before.items():
            db.run(f"PRAGMA {name} = {value}")


def _batches(queue: Sequence[Waiting]) -> Iterator[list[Waiting]]:
    batch: list[Waiting] = []
    size = 0
    for waiting in queue:
        if batch and (size + waiting.size > BATCH_BYTES or len(batch) == BATCH_SESSIONS):
            yield batch
            batch, size = [], 0
        batch.append(waiting)
        size += waiting.size
    yield batch
