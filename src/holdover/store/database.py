"""Opening the store, migrating it, and transactions."""

from __future__ import annotations

import errno
import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from typing import Any

from holdover.errors import StoreError, StoreLockedError
from holdover.store.migrations import STEPS
from holdover.system import mounts

APPLICATION_ID = 0x484F4C44  # "HOLD"
PATIENCE = 5.0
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
_WHAT_TO_DO = {
    FULL: "the disk is full, or failing; free some space, and try again",
    READ_ONLY: f"it is read-only here; {IN_A_SANDBOX}. Elsewhere, check its permissions and the free space",
}


class Database:
    """One connection. `patience` is how many seconds a writer waits for another that makes no progress."""

    def __init__(self, path: str, patience: float = PATIENCE) -> None:
        self.path = path
        self.folder = os.path.dirname(path)  # where the hooks leave their notes
        self.patience = patience
        self.deadline: float | None = None  # on the monotonic clock; no lock is waited for beyond it
        self._is_shared = path != IN_MEMORY and mounts.is_shared(path)
        try:
            self.connection = self._connect()
        except sqlite3.Error as error:
            raise explain(error, path) from error
        try:
            self._prepare()
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.Error):
                raise explain(error, path) from error
            raise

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

    def writing(self, *, durably: bool = False) -> Transaction:
        """`durably` is for what no transcript could bring back: from then on, commits wait for the disk."""
        if durably and not self.connection.in_transaction:
            self.run("PRAGMA synchronous = FULL")
            self.run("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves it in the drive's cache
        return Transaction(self)

    def backups(self) -> list[str]:
        folder, name = os.path.split(self.path)
        return [os.path.join(folder, n) for n in os.listdir(folder) if n.startswith(f"{name}.backup-")]

    def insist(self, sql: str) -> None:
        """Run a statement that needs a lock, for as long as whoever holds the lock keeps committing."""
        seen, give_up = None, time.monotonic() + self.patience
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
                        seen, give_up = progress, now + self.patience
                    time.sleep(0.002)
        finally:
            self._be_patient()

    def _be_patient(self) -> None:
        seconds = max(self.patience, COMMIT_WAIT) if self._is_shared else self.patience
        self.run(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    def _progress(self) -> int:
        try:
            return os.stat(self.path if self._is_shared else f"{self.path}-wal").st_mtime_ns
        except OSError:
            return 0

    def _connect(self) -> sqlite3.Connection:
        path = self.path
        try:
            if path != IN_MEMORY and not os.path.exists(path):
                os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError as error:
            reason = _WHAT_TO_DO.get(obstacle(error) or "", error.strerror)
            raise StoreError(f"cannot create the store {path}: {reason}") from error
        return sqlite3.connect(path, timeout=self.patience, isolation_level=None)

    def _prepare(self) -> None:
        self._be_patient()
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA checkpoint_fullfsync = ON")  # or macOS could lose in the file what the log had kept
        self.run("PRAGMA secure_delete = ON")  # what is forgotten must not linger in free pages
        version = self._version()
        self._choose_journal(is_new=version == 0)
        if version < len(STEPS):
            with self.writing():
                self._migrate(self._version())
        if self.value("PRAGMA journal_mode") == "wal":  # which a power cut cannot damage even so
            self.run("PRAGMA synchronous = NORMAL")

    def _choose_journal(self, *, is_new: bool) -> None:
        """A write-ahead log needs shared memory, so two machines that use one would damage the store.

        It is never turned on again: the machine that serves the folder takes it for a local one.
        """
        if self._is_shared:
            try:
                self.run("PRAGMA journal_mode = DELETE")
            except sqlite3.OperationalError as error:
                if not obstacle(error):  # else it is in use or read-only, and the next opening tries again
                    raise
        elif is_new:
            self.insist("PRAGMA journal_mode = WAL")

    def _version(self) -> int:
        version: int
        version, owner, tables = self.row(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        )
        if owner != APPLICATION_ID and (owner or tables):
            raise StoreError(f"{self.path} is not a Holdover store; move it away, or set HOLDOVER_HOME")
        if version > len(STEPS):
            raise StoreError(
                f"the store {self.path} is from a newer version of Holdover (format {version}; this one "
                f"knows up to {len(STEPS)}). It was left as it is: upgrade Holdover to use it"
            )
        return int(version)

    def _migrate(self, version: int) -> None:
        if 0 < version < len(STEPS):
            self._back_up(f"{self.path}.backup-{version}")
        for step in STEPS[version:]:
            for statement in step.split(";\n"):  # executescript would commit the open transaction
                self.run(statement)
        if version == 1:
            from holdover.store import former

            former.upgrade(self)
        self.run(f"PRAGMA application_id = {APPLICATION_ID}")
        self.run(f"PRAGMA user_version = {len(STEPS)}")

    def _back_up(self, target: str) -> None:
        partial = f"{target}.partial"
        try:
            os.close(os.open(partial, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
            with closing(sqlite3.connect(self.path)) as source, closing(sqlite3.connect(partial)) as copy:
                source.backup(copy)
            os.replace(partial, target)
        except OSError as error:
            reason = _WHAT_TO_DO.get(obstacle(error) or "", error.strerror)
            raise StoreError(f"cannot back up the store {self.path} to upgrade it: {reason}") from error
        finally:
            with suppress(OSError):
                os.unlink(partial)  # half a copy would keep a disk full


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
        return StoreError(f"cannot write to the store {path}: {_WHAT_TO_DO[found]}")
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
