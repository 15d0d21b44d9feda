"""Running a push or a pull. psycopg is loaded only once the server is needed."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.reports import Transfer
from holdover.store import sharing
from holdover.store.database import Database
from holdover.system.lock import exclusive
from holdover.team import settings
from holdover.team.incoming import Incoming
from holdover.team.outgoing import Outgoing
from holdover.team.pending import Pending

if TYPE_CHECKING:
    from holdover.team.pull import Pull

TIMEOUT = 600  # seconds that a push or a pull waits for another on this machine
FORGET_TIMEOUT = 5


def pull(db: Database, config: Config, env: Mapping[str, str]) -> Transfer:
    return _run("pull", Incoming(db, config, env, pulled=True), lambda fetcher: fetcher.run(), TIMEOUT)


def push(db: Database, config: Config, env: Mapping[str, str], *, only_forgotten: bool = False) -> Transfer:
    if only_forgotten and not ((pending := Pending(db, config)).forgotten() or pending.thinned()):
        return Transfer()

    def send(fetcher: Pull) -> Transfer:
        from holdover.team.push import Push  # late: it needs psycopg

        if not db.meta("remote.compared"):
            _compare(db, fetcher)
        pending = Pending(db, config)
        changes = pending.forgotten() + pending.withdrawn()
        changes += pending.thinned() if only_forgotten else pending.changed()
        return Push(Outgoing(db, config), pending, fetcher).run(changes)

    timeout = FORGET_TIMEOUT if only_forgotten else TIMEOUT
    return _run("push", Incoming(db, config, env, pulled=True), send, timeout)


def _compare(db: Database, fetcher: Pull) -> None:
    """Once for each team store: it may hold something forgotten that this machine has no note of pushing."""
    from holdover.team import server  # late: it needs psycopg

    erased = sharing.erased(db)
    held = server.held(fetcher.connection) if erased else []
    with db.writing():
        for kind, key in erased.intersection(held):
            sharing.set_stamp(db, sharing.OWN, kind, key, sharing.UNSURE)
        db.set_meta("remote.compared", 1)


def _run(step: str, incoming: Incoming, work: Callable[[Pull], Transfer], timeout: float) -> Transfer:
    """One at a time. How it went is kept, since it may have run in the background."""
    db, url = incoming.db, settings.url(incoming.db)
    try:
        from holdover.team import server  # late: it needs psycopg
        from holdover.team.pull import Pull

        with exclusive(os.path.join(incoming.config.places.data, "remote.lock"), timeout) as alone:
            if not alone:
                raise HoldoverError("another push or pull is still running; try again when that is done")
            with server.connect(url) as connection:
                report = work(Pull(connection, incoming))
    except HoldoverError as error:
        db.set_meta(f"remote.{step}.error", str(error))
        raise
    db.set_meta(f"remote.{step}.error", next(iter(report.errors), None))
    db.set_meta(f"remote.{step}.time", time.time())
    return report
