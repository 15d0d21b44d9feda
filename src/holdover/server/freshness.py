"""Keeping the store up to date with the agents' files while requests are answered."""

import asyncio
import logging
import time
from collections.abc import Callable

from holdover.api import Holdover
from holdover.errors import HoldoverError

TIMEOUT = 0.5  # seconds of a sync's run that requests wait for; agentmemory's start hook waits 0.8
CHEAP = 0.02  # seconds of processor time up to which every request may have a sync
REST, LONGEST_REST = 10, 2.0  # a dearer one is good for so many times its cost, and so many seconds at most


class _Stopped(Exception):
    pass


class Freshness:
    """One sync runs at a time, in the background, and serves all the requests that came before it began."""

    def __init__(self, open_holdover: Callable[[], Holdover]) -> None:
        self.open_holdover = open_holdover
        self._run: asyncio.Task[bool] | None = None
        self._began = self._good_until = 0.0
        self._stopping = False
        self._failure = ""

    async def wait(self) -> bool:
        """Whether the store has caught up. If not, the sync goes on, and the request does without it."""
        asked = time.monotonic()
        while self._run is None or not self._run.done() or max(self._began, self._good_until) < asked:
            if self._run is None or self._run.done():
                self._began = time.monotonic()
                self._run = asyncio.create_task(asyncio.to_thread(self._sync))
            run, began = self._run, self._began
            await asyncio.wait([run], timeout=min(began, asked) + TIMEOUT - time.monotonic())
            if not run.done() or began >= asked:
                return run.done() and run.result()
        return self._run.result()

    async def stop(self) -> None:
        self._stopping = True
        if self._run:
            await asyncio.wait([self._run])

    def _sync(self) -> bool:
        spent = time.thread_time()
        try:
            with self.open_holdover() as holdover:
                holdover.sync(progress=self._go_on)
        except _Stopped:
            return False
        except (HoldoverError, OSError) as error:
            if str(error) != self._failure:
                logging.getLogger(__name__).warning("cannot catch up: %s", error)
            self._failure = str(error)
            return False
        if (cost := time.thread_time() - spent) > CHEAP:
            self._good_until = time.monotonic() + min(REST * cost, LONGEST_REST)
        return True

    def _go_on(self, done: int, total: int) -> None:
        if self._stopping:
            raise _Stopped
