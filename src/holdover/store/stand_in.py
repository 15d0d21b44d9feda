"""Reading a store that cannot be written to: it is locked, the disk is full, or a sandbox forbids it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from holdover.errors import StoreError
from holdover.store.database import IN_MEMORY, Database, Transaction, as_sqlite_error, explain, obstacle
from holdover.store.migrations import STEPS

R = TypeVar("R")

MOST_COPIED = 256 * 2**20  # bytes of a store that are worth taking into memory, to catch up there


class StandIn(Database):
    """The store as it is, or a copy in memory. It refuses every write as the store did, so none is lost.

    A `copy` may be unsealed, to index into. An older format is always copied, and migrated there.
    """

    def __init__(self, path: str, refusal: StoreError, *, copy: bool = False) -> None:
        self.refusal = refusal
        self.is_copy = copy
        self._sealed = False
        super().__init__(path, patience=0)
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

    def _connect(self) -> sqlite3.Connection:
        try:
            size = os.stat(self.path).st_size
        except FileNotFoundError:
            self.is_copy = True
            return _in_memory()
        except OSError as error:  # an empty one would not know what is forgotten
            raise StoreError(f"cannot read the store {self.path}: {error.strerror}") from error
        self.connection = source = _read_only(self.path)
        try:
            self.is_copy = self._version() < len(STEPS) or (self.is_copy and size <= MOST_COPIED)
            if self.is_copy:
                source.backup(copy := _in_memory())
                source.close()
                return copy
        except BaseException:
            source.close()
            raise
        source.execute("PRAGMA temp_store = MEMORY")
        return source

    def _choose_journal(self, *, is_new: bool) -> None:
        pass  # it writes no file

    def _back_up(self, target: str) -> None:
        pass  # the file stays as it is


def open_store(path: str, patience: float) -> Database:
    """The store itself if it can be opened, and otherwise a stand-in."""
    try:
        return Database(path, patience)
    except StoreError as error:
        if not obstacle(error):
            raise
        return StandIn(path, error)


def refusal_of(error: StoreError | sqlite3.Error, path: str) -> StoreError:
    """Raises the error, unless it only stands in the way of writing."""
    if not obstacle(error):
        raise error
    if isinstance(error, StoreError):
        return error
    refusal = explain(error, path)
    refusal.__cause__ = error
    return refusal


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
    from holdover.store.repair.pages import Pages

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
    connection = sqlite3.connect(f"{Path(path).as_uri()}?{options}", 0.1, isolation_level=None, uri=True)
    try:
        connection.execute("PRAGMA user_version")
    except BaseException:
        connection.close()
        raise
    return connection
