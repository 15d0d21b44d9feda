"""Draining the outbox in a detached process, so that no service can hold up a start."""

from __future__ import annotations

import os
import sys
import time

from holdover import config
from holdover.system import detach

LINGER = 20  # seconds for which it stays to retry. Later tries are left to hooks, `tick` and `flag fire`
_POLL = 0.1


def request(data: str) -> None:
    detach.request(_job(data), __name__, [data])


def _job(data: str) -> str:
    return os.path.join(data, "hooks", "send")


def _work(data: str) -> None:
    from contextlib import closing

    from holdover.handoff.board import Board
    from holdover.handoff.dispatch import Dispatch
    from holdover.handoff.folders import Folders
    from holdover.store.database import Database

    settings = config.load(config.places(os.environ))
    board = Board(Folders(settings, os.environ, bool(os.environ.get("HOLDOVER_HOME"))))
    end = time.time() + LINGER
    with closing(Database(settings.places.store)) as db:
        dispatch = Dispatch(board, db, os.environ)
        dispatch.drain()
        while (due := dispatch.next_due()) is not None and max(due, time.time()) < end:
            if os.path.exists(f"{_job(data)}.wanted") or not os.path.exists(board.folders.waiting):
                return
            time.sleep(_POLL)
            if due <= time.time():
                dispatch.drain()


def main(data: str) -> None:
    try:
        detach.serve(_job(data), lambda: _work(data))
    except Exception as error:
        from holdover.errors import HoldoverError
        from holdover.handoff.log import Log

        why = error if isinstance(error, HoldoverError) else getattr(error, "strerror", type(error).__name__)
        Log(data).write(time.time(), f"sending is put off: {why}")


if __name__ == "__main__":
    main(*sys.argv[1:])
