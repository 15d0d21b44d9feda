"""Draining the outbox in a detached process, so that no service can hold up a start.

The process stays for as long as a message waits to be retried. Only the latest one stays: it has the newest
environment and the newest code.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Mapping
from contextlib import closing

from holdover import config
from holdover.config import Places
from holdover.errors import HoldoverError
from holdover.handoff.dispatch import Dispatch
from holdover.handoff.flag_store import FlagStore
from holdover.handoff.flagfile import WAITING, Folders
from holdover.handoff.log import Log
from holdover.store.opening import open_database
from holdover.system import detach

_POLL = 0.25  # it sleeps in steps, since a sleep does not count the time for which a machine is suspended
TROUBLE_PAUSES = (5, 15, 60, 300, 900)  # after the store or the settings could not be used


def request(data: str, env: Mapping[str, str] | None = None) -> None:
    detach.request(_job(data), __name__, [data], env)


def _job(data: str) -> str:
    return os.path.join(data, "hooks", "send")


class Sender:
    def __init__(self, places: Places) -> None:
        self.places = places
        self.name = os.urandom(8).hex()
        self.post = f"{_job(places.data)}.latest"  # holds the name of the one that stays
        self.wake: float | None = None
        self.troubles = 0  # in a row

    def take_over(self) -> None:
        with open(self.post, "w", encoding="ascii") as file:
            file.write(self.name)
        self.drain()

    def stay(self) -> None:
        while self.wake is not None and self._is_needed():
            if self.wake <= time.time():
                self.drain()
            else:
                time.sleep(_POLL)

    def drain(self) -> None:
        try:
            self.wake = self._drain()
            self.troubles = 0
        except Exception as error:
            plain = getattr(error, "strerror", type(error).__name__)
            pause = next(iter(TROUBLE_PAUSES[self.troubles :]), None)
            self.troubles += 1
            self.wake = pause and time.time() + pause
            until = f"for {pause} s" if pause else "until the next hook"
            why = error if isinstance(error, HoldoverError) else plain
            Log(self.places.data).write(time.time(), f"sending is put off {until}: {why}")

    def _drain(self) -> float | None:
        """The store is not held open in between, so that it can be repaired or replaced."""
        pinned = bool(os.environ.get("HOLDOVER_HOME"))
        flag_store = FlagStore(Folders(config.usable(self.places, needs="flags"), os.environ, pinned))
        with closing(open_database(self.places.store)) as db:
            dispatch = Dispatch(flag_store, db, os.environ)
            dispatch.drain()
            return dispatch.next_due()

    def _is_needed(self) -> bool:
        if not (self.troubles or os.path.exists(os.path.join(self.places.data, WAITING))):
            return False
        try:
            with open(self.post, encoding="ascii") as file:
                return file.read() == self.name
        except OSError:
            return False


def main(data: str) -> None:
    sender = Sender(config.places(os.environ))
    os.chdir(os.sep)  # it must not hold on to a project's folder
    detach.serve(_job(data), sender.take_over)
    sender.stay()


if __name__ == "__main__":
    main(*sys.argv[1:])
