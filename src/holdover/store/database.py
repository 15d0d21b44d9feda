"""A connection to the store: statements, transactions, and what SQLite's errors mean.

`store/opening.py` makes one.
"""

from __future__ import annotations

import errno
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from holdover.errors import StoreError, StoreLockedError
from holdover.system import mounts

TIMEOUT = 5.0
COMMIT_WAIT = 2.0  # seconds; with no write-ahead log, a reader and a commit wait for each other
IN_MEMORY = ":memory:"

# Each ends the sentence "The store is …".
LOCKED, FULL, READ_ONLY = "locked by another process", "on a full disk", "read-only here"
_OBSTACLES = {
    ("SQLITE_BUSY", "SQLITE_LOCKED"): LOCKED,
    ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHM", "SQLITE_IOERR_FSYNC"): FULL,
    ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM"): READ_ONLY,
}
IN_A_SANDBOX = "in an agent's sandbox, use Holdover's MCP tools (such as `remember`), or run this outside it"
WHAT_TO_DO = {
    FULL: "the disk is full, or failing; free some space, and try again",
    READ_ONLY: f"it is read-only here; {IN_A_SANDBOX}. Elsewhere, check its permissions and the free space",
}


class Database:
    """One connection. `timeout` is how many seconds a writer waits for another that makes no progress."""

    def __init__(self, path: str, connection: sqlite3.Connection, timeout: float) -> None:
        self.path = path
        self.connection = connection
        self.folder = os.path.dirname(path)  # where the hooks leave their notes
        self.timeout = timeout
        self.deadline: float | None = None  # on the monotonic clock; no lock is waited for beyond it
        self.is_shared = path != IN_MEMORY and mounts.is_shared(path)  # with other machines

    def close(self) -> None:
        self.connection.close()

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> Any:
        return self.connection.execute(sql, values).fetchone()

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set_meta(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value)

    def delete_meta(self, name: str) -> None:
        self.run("DELETE FROM meta WHERE name = ?", name)

    def roll_back(self) -> None:
        """Give up the open transaction."""
        self.run("ROLLBACK")

    def wait_for_the_disk(self) -> None:
        """At every commit from now on."""
        self.run("PRAGMA synchronous = FULL")
        self.run("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves it in the drive's cache

    def write_little(self) -> None:
        """For a hook, which has no time to write much."""
        self.run("PRAGMA temp_store = MEMORY")  # spares it a file
        self.run("PRAGMA wal_autocheckpoint = 0")  # a long log is a running sync's to empty

    def writing(self, *, durably: bool = False) -> Transaction:
        """`durably` is for what no transcript could bring back: from then on, commits wait for the disk."""
        if durably and not self.connection.in_transaction:
            self.wait_for_the_disk()
        return Transaction(self)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read within is of one moment."""
        self.run("BEGIN")
        try:
            yield
        finally:
            self.run("ROLLBACK")

    def backups(self) -> list[str]:
        folder, name = os.path.split(self.path)
        return [os.path.join(folder, n) for n in os.listdir(folder) if n.startswith(f"{name}.backup-")]

    def insist(self, sql: str) -> None:
        """Run a statement that needs a lock, for as long as whoever holds the lock keeps committing."""
        seen, give_up = None, time.monotonic() + self.timeout
        self.run("PRAGMA busy_timeout = 20")  # poll briskly, or a long sync would starve this process
        try:
            while True:
                try:
                    self.run(sql).fetchall()
                    return
                except sqlite3.OperationalError as error:
                    now = time.monotonic()
                    if not _is_busy(error) or now > min(give_up, self.deadline or give_up):
                        raise
                    if (progress := self._progress()) != seen:
                        seen, give_up = progress, now + self.timeout
                    time.sleep(0.002)
        finally:
            self.set_busy_timeout()

    def set_busy_timeout(self) -> None:
        seconds = max(self.timeout, COMMIT_WAIT) if self.is_shared else self.timeout
        self.run(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    def _progress(self) -> int:
        try:
            return os.stat(self.path if self.is_shared else f"{self.path}-wal").st_mtime_ns
        except OSError:
            return 0


class Transaction:
    """All or nothing. Inside another transaction it is a savepoint."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.nested = db.connection.in_transaction

    def __enter__(self) -> None:
        if self.nested:
            self.db.run("SAVEPOINT part")
        else:
            self.db.insist("BEGIN IMMEDIATE")

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not self.db.connection.in_transaction:
            return  # SQLite has rolled back by itself, as it does on a full disk
        if self.nested:
            if kind:
                self.db.run("ROLLBACK TO part")
            self.db.run("RELEASE part")
            return
        try:
            self.db.run("ROLLBACK" if kind else "COMMIT")
        except sqlite3.OperationalError:
            self.db.connection.rollback()  # a commit that a reader has held up would keep its lock
            raise


def _is_busy(error: sqlite3.Error) -> bool:
    return obstacle(error) == LOCKED


def explain(error: sqlite3.Error, path: str) -> StoreError:
    """SQLite's error in words that say what to do."""
    name = getattr(error, "sqlite_errorname", "")
    if _is_busy(error):
        return StoreLockedError(f"the store {path} is locked by another process; try again when that is done")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return StoreError(
            f"the store {path} is damaged ({error}). It was left as it is: `holdover doctor --repair` saves "
            "what it still holds into a new one"
        )
    if found := obstacle(error):
        return StoreError(f"cannot write to the store {path}: {WHAT_TO_DO[found]}")
    return StoreError(f"cannot use the store {path}: {error}")


def obstacle(error: BaseException | None) -> str | None:
    """What keeps this process from writing to a store that may be sound. None for any other error."""
    if isinstance(error, StoreError):
        return obstacle(error.__cause__)
    if isinstance(error, OSError):
        full, forbidden = (errno.ENOSPC, errno.EDQUOT), (errno.EROFS, errno.EACCES, errno.EPERM)
        return FULL if error.errno in full else READ_ONLY if error.errno in forbidden else None
    name = getattr(error, "sqlite_errorname", "")
    return next((found for names, found in _OBSTACLES.items() if name.startswith(names)), None)


def as_sqlite_error(refusal: StoreError) -> sqlite3.OperationalError:
    """What SQLite raises for the same obstacle."""
    error = sqlite3.OperationalError(str(refusal))
    error.sqlite_errorname = next(
        names[0] for names, found in _OBSTACLES.items() if found == obstacle(refusal)
    )
    return error
