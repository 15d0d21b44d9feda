"""Running the library's methods off the event loop. Each run opens a `Holdover` in its own thread."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anyio import CapacityLimiter, to_thread

from holdover.api import Holdover
from holdover.errors import StoreError
from holdover.model import Record
from holdover.store.database import explain

READERS = 12  # more than there are cores for, as some may be waiting for the store
MOST_TOGETHER = 50

Work = Callable[[Holdover], Any]


@dataclass
class _Job(Record):
    work: Work
    together: bool
    done: bool = False
    result: Any = None
    error: Exception | None = None


class Workers:
    def __init__(self, open_holdover: Callable[[], Holdover]) -> None:
        self.open_holdover = open_holdover
        self._readers = CapacityLimiter(READERS)
        self._turn = asyncio.Lock()
        self._waiting: deque[_Job] = deque()

    async def read(self, work: Work) -> Any:
        return await to_thread.run_sync(self._run, work, limiter=self._readers)

    async def write(self, work: Work, *, together: bool = False) -> Any:
        """Writes run in order of arrival: a hook does not wait for its answer before the next one runs.

        Those that may go `together` share a transaction, so they wait for the lock and the disk only once.
        """
        self._waiting.append(job := _Job(work, together))
        async with self._turn:
            while not job.done:
                await to_thread.run_sync(self._write_next)
        if job.error:
            raise job.error
        return job.result

    def _run(self, work: Work) -> Any:
        with self.open_holdover() as holdover:
            try:
                return work(holdover)
            except sqlite3.Error as error:
                raise explain(error, holdover.places.store) from error

    def _write_next(self) -> None:
        batch = [first := self._waiting.popleft()]
        try:
            if first.together:
                self._run(lambda holdover: self._write_together(holdover, batch))
            else:
                first.result = self._run(first.work)
        except Exception as error:
            if first.together:
                self._fill(batch)  # behind a locked store, each would wait as long again
            for job in batch:
                job.error = error
        for job in batch:
            job.done = True

    def _write_together(self, holdover: Holdover, batch: list[_Job]) -> None:
        with holdover.context.db.writing():
            self._fill(batch)
            for job in batch:
                try:
                    with holdover.context.db.writing():
                        job.result = job.work(holdover)
                except (StoreError, sqlite3.Error):
                    raise  # SQLite may have undone the whole transaction
                except Exception as error:
                    job.error = error

    def _fill(self, batch: list[_Job]) -> None:
        while len(batch) < MOST_TOGETHER and self._waiting and self._waiting[0].together:
            batch.append(self._waiting.popleft())
