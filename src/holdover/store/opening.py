"""Opening the store: creating it, migrating it, and reading it where it cannot be written to."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

from holdover.errors import StoreError
from holdover.store import former, schema
from holdover.store.database import (
    IN_MEMORY,
    TIMEOUT,
    WHAT_TO_DO,
    Database,
    Transaction,
    as_sqlite_error,
    explain,
    obstacle,
)

R = TypeVar("R")

APPLICATION_ID = 0x484F4C44  # "HOLD"
MOST_COPIED = 256 * 2**20  # bytes of a store that are worth taking into memory, to catch up there


def open_store(path: str, timeout: float) -> Database:
    """The store itself if it can be opened, and otherwise a stand-in."""
    try:
        return open_database(path, timeout)
    except StoreError as error:
        if not obstacle(error):
            raise
        return StandIn(path, error)


def open_database(path: str, timeout: float = TIMEOUT) -> Database:
    """The store itself, in the current format. It is created if there is none."""
    if path != IN_MEMORY and not os.path.exists(path):
        _create(path)
    with _explained(path):
        db = Database(path, sqlite3.connect(path, timeout=timeout, isolation_level=None), timeout)
        with _closed_on_error(db.connection):
            _configure(db)
            version = _format(db.connection, path)
            _choose_journal(db, is_new=version == 0)
            if version < len(schema.STEPS):
                _migrate(db, back_up=True)
            if db.value("PRAGMA journal_mode") == "wal":  # which a power cut cannot damage even so
                db.run("PRAGMA synchronous = NORMAL")
    return db


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise explain(error, path) from error


@contextmanager
def _closed_on_error(connection: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except BaseException:
        connection.close()
        raise


def _create(path: str) -> None:
    """So that only its owner can read it."""
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        reason = WHAT_TO_DO.get(obstacle(error) or "", error.strerror)
        raise StoreError(f"cannot create the store {path}: {reason}") from error


def _configure(db: Database) -> None:
    db.set_busy_timeout()
    db.run("PRAGMA foreign_keys = ON")
    db.run("PRAGMA checkpoint_fullfsync = ON")  # or macOS could lose in the file what the log had kept
    db.run("PRAGMA secure_delete = ON")  # what is forgotten must not linger in free pages


def _format(connection: sqlite3.Connection, path: str) -> int:
    """How many of the schema's steps it has taken. A foreign or a newer file is refused."""
    sql = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    version, owner, tables = connection.execute(sql).fetchone()
    if owner != APPLICATION_ID and (owner or tables):
        raise StoreError(f"{path} is not a Holdover store; move it away, or set HOLDOVER_HOME")
    if version > len(schema.STEPS):
        raise StoreError(
            f"the store {path} is from a newer version of Holdover (format {version}; this one "
            f"knows up to {len(schema.STEPS)}). It was left as it is: upgrade Holdover to use it"
        )
    return int(version)


def _choose_journal(db: Database, *, is_new: bool) -> None:
    """A write-ahead log needs shared memory, so two machines that use one would damage the store.

    It is never turned on again: the machine that serves the folder takes it for a local one.
    """
    if db.is_shared:
        try:
            db.run("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if not obstacle(error):  # else it is in use or read-only, and the next opening tries again
                raise
    elif is_new:
        db.insist("PRAGMA journal_mode = WAL")


def _migrate(db: Database, *, back_up: bool) -> None:
    with db.writing():
        version = _format(db.connection, db.path)  # another process may have migrated it meanwhile
        if back_up and 0 < version < len(schema.STEPS):
            _back_up(db.path, f"{db.path}.backup-{version}")
        schema.apply(db.connection, schema.STEPS[version:])
        if version == 1:
            former.upgrade(db)
        db.run(f"PRAGMA application_id = {APPLICATION_ID}")
        db.run(f"PRAGMA user_version = {len(schema.STEPS)}")


def _back_up(path: str, target: str) -> None:
    partial = f"{target}.partial"
    try:
        os.close(os.open(partial, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
        os.replace(partial, target)
    except OSError as error:
        reason = WHAT_TO_DO.get(obstacle(error) or "", error.strerror)
        raise StoreError(f"cannot back up the store {path} to upgrade it: {reason}") from error
    finally:
        with suppress(OSError):
            os.unlink(partial)  # half a copy would keep a disk full


class StandIn(Database):
    """For a store that cannot be written to: it is locked, the disk is full, or a sandbox forbids it.

    It is the store as it is, or a copy in memory. It refuses every write as the store did, so none is lost.
    A `copy` may be unsealed, to index into. An older format is always copied, and migrated there.
    """

    def __init__(self, path: str, refusal: StoreError, *, copy: bool = False) -> None:
        self.refusal = refusal
        self._sealed = False
        with _explained(path):
            connection, self.is_copy = _file_or_copy(path, prefer_copy=copy)
            super().__init__(path, connection, timeout=0)
            with _closed_on_error(connection):
                _configure(self)
                if _format(connection, path) < len(schema.STEPS):
                    _migrate(self, back_up=False)  # the file stays as it is
        self._seal(True)

    def unsealed(self, work: Callable[[], R]) -> R:
        """Let `work` write to a copy. It must write only what can be worked out again."""
        self._seal(False)
        try:
            return work()
        finally:
            self._seal(True)

    def _seal(self, sealed: bool) -> None:
        self._sealed = sealed
        self.run(f"PRAGMA query_only = {sealed}")

    def writing(self, *, durably: bool = False) -> Transaction:
        if self._sealed:
            raise as_sqlite_error(self.refusal)
        return super().writing()


def refusal_of(error: StoreError | sqlite3.Error, path: str) -> StoreError:
    """Raises the error, unless it only stands in the way of writing."""
    if not obstacle(error):
        raise error
    if isinstance(error, StoreError):
        return error
    refusal = explain(error, path)
    refusal.__cause__ = error
    return refusal


def _file_or_copy(path: str, *, prefer_copy: bool) -> tuple[sqlite3.Connection, bool]:
    """A connection that leaves the file as it is, and whether it is to a copy in memory."""
    try:
        size = os.stat(path).st_size
    except FileNotFoundError:
        return _in_memory(), True
    except OSError as error:  # an empty one would not know what is forgotten
        raise StoreError(f"cannot read the store {path}: {error.strerror}") from error
    source = _read_only(path)
    with _closed_on_error(source):
        if _format(source, path) < len(schema.STEPS) or (prefer_copy and size <= MOST_COPIED):
            copy = _in_memory()
            source.backup(copy)
            source.close()
            return copy, True
    source.execute("PRAGMA temp_store = MEMORY")
    return source, False


def _in_memory() -> sqlite3.Connection:
    connection = sqlite3.connect(IN_MEMORY, isolation_level=None)
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def _read_only(path: str) -> sqlite3.Connection:
    """Even a reader needs the files -wal and -shm, which SQLite may not be able to make."""
    try:
        return _opened(path, "mode=ro")
    except sqlite3.Error as error:
        if not obstacle(error) or os.path.exists(f"{os.path.realpath(path)}-journal"):
            raise  # with that journal, the file may be half written
    log = f"{os.path.realpath(path)}-wal"
    if not (os.path.exists(log) and os.path.getsize(log)):
        return _opened(path, "immutable=1")
    from holdover.store.pages import Pages  # late: it is rare, and the hook opens the store

    try:
        with open(path, "rb") as file, open(log, "rb") as logged:
            pages, image = Pages(file, logged), bytearray()
            for number in range(1, pages.count + 1):
                image += pages.read(number).ljust(pages.size, b"\0")
    except OSError as error:
        raise StoreError(f"cannot read the store {error.filename}: {error.strerror}") from error
    image[18:20] = b"\1\1"  # no longer in WAL mode
    connection = _in_memory()
    connection.deserialize(image)
    return connection


def _opened(path: str, options: str) -> sqlite3.Connection:
    from pathlib import Path  # late: it is slow to load, and most stores can be written to

    connection = sqlite3.connect(f"{Path(path).as_uri()}?{options}", 0.1, isolation_level=None, uri=True)
    with _closed_on_error(connection):
        connection.execute("PRAGMA user_version")
    return connection


def scratch_of(store: Database) -> Database:
    """A store that knows what `store` knows of the agents' files, and holds none of its sessions."""
    db = open_database(IN_MEMORY, store.timeout)
    db.folder = store.folder
    with db.writing():
        for table in ("meta", "shelves", "sources", "folders", "sightings", "former_folders", "forgotten"):
            rows = store.run(f"SELECT * FROM {table}")
            db.run_many(
                f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows
            )
    return db
