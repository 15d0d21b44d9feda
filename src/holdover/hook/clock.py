"""The hook's time limits. Work is interrupted, since no step can tell beforehand how long it will take."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

_TICK, _UNWINDING = 0.02, 0.1


@dataclass(frozen=True)
class Limits:
    """In seconds."""

    # From the hook's start until each step is over, however slow or busy the machine is.
    payload: float = 3.0
    index: float = 3.0
    fallback_survey: float = 3.7
    fallback_index: float = 4.3
    checks: float = 4.6
    everything: float = 5.0

    # How long a step may take before a quicker way is tried.
    index_work: float = 0.4  # of the processor's time, so that a busy machine is not taken for a long backlog
    lock_wait: float = 0.4
    first_survey: float = 0.25
    git_wait: float = 1.5


LIMITS = Limits()


class Late(BaseException):
    """A step has run out of time. It is no `Exception`, so that no handler takes it for its own."""


class Clock:
    """Until `start` is called it interrupts nothing."""

    def __init__(self) -> None:
        self.limits = LIMITS
        self._began = time.monotonic()
        self._limit: float | None = None
        self._work_limit = float("inf")
        self._give_up: Callable[[], object] | None = None

    def at(self, seconds: float) -> float:
        return self._began + seconds

    def until(self, seconds: float, work: float = float("inf")) -> Clock:
        """For a `with` block, in which `Late` is raised at that time, or after `work` processor seconds."""
        self._limit, self._work_limit = self.at(seconds), time.process_time() + work
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._limit = None

    def start(self, give_up: Callable[[], object]) -> None:
        """`give_up` is called when all the time is spent, and must end the process."""
        self._give_up = give_up
        sys.unraisablehook = lambda _: None
        if sys.platform == "win32":
            signal.signal(signal.SIGINT, self._tick)
            threading.Thread(target=self._watch, daemon=True).start()
        else:
            signal.signal(signal.SIGALRM, self._tick)
            signal.setitimer(signal.ITIMER_REAL, self._first_tick(), _TICK)

    def stop(self) -> None:
        self._give_up = self._limit = None
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _first_tick(self) -> float:
        """Nothing can be late before this, so an ordinary call gets no signal at all."""
        return min(self.limits.index, self.limits.index_work)

    def _tick(self, *_: object) -> None:
        self._end_if_spent()
        if self._limit and (time.monotonic() > self._limit or time.process_time() > self._work_limit):
            self._work_limit = float("inf")
            self._limit = time.monotonic() + _UNWINDING  # and again then, in case a finaliser swallows it
            raise Late

    def _end_if_spent(self) -> None:
        if (give_up := self._give_up) and time.monotonic() > self.at(self.limits.everything):
            self.stop()
            give_up()

    def _watch(self) -> None:
        """Windows has no timer signal, and no signal interrupts a read there."""
        time.sleep(self._first_tick())
        while self._give_up:
            self._end_if_spent()
            signal.raise_signal(signal.SIGINT)
            time.sleep(_TICK)
