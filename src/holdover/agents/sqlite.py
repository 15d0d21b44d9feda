"""Reading an agent's SQLite database without disturbing the agent."""

from __future__ import annotations

import os
import sqlite3
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

BUSY_TIMEOUT = 0.5  # seconds
_CATALOGUE = ("sqlite_master", "sqlite_schema")
_NO_SIDE_FILES = ("SQLITE_CANTOPEN", "SQLITE_READONLY")


class Snapshot:
    """What `open_readonly` returns."""

    def __init__(self, path: str, tables: Collection[str] | None) -> None:
        self.path = path
        self.tables = tables

    def __enter__(self) -> sqlite3.Connection:
        if not stat.S_ISREG(os.stat(self.path).st_mode):
            raise OSError("it is not a regular file")
        try:
            self.connection = self._connect()
        except sqlite3.Error as error:
            raise _failure(error) from error
        if self.tables is not None:
            self.connection.set_authorizer(self._authorize)
        return self.connection

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.connection.close()
        if isinstance(error, sqlite3.Error):
            raise _failure(error) from error

    def _connect(self) -> sqlite3.Connection:
        try:
            return _begin(self.path, "mode=ro")
        except sqlite3.OperationalError as error:
            # SQLite cannot make its -shm file in a read-only folder. With no log, the main file is whole.
            if not error.sqlite_errorname.startswith(_NO_SIDE_FILES) or _logs(self.path):
                raise
            return _begin(self.path, "mode=ro&immutable=1")

    def _authorize(self, action: int, table: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and table not in _CATALOGUE and table not in (self.tables or ()):
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK


def open_readonly(path: str, tables: Collection[str] | None = None) -> Snapshot:
    """A context manager: one consistent view of a database, in which only `tables` (if given) can be read.

    SQLite's errors, on opening and inside the block, are raised as OSError.
    """
    return Snapshot(path, tables)


def ask_each(paths: Iterable[str], ask: Callable[..., T], *arguments: object) -> Iterator[T]:
    """`ask(path, *arguments)` for each database that can be read. A sync reports the others."""
    for path in paths:
        try:
            yield ask(path, *arguments)
        except OSError:
            continue


def stamp(path: str) -> float:
    """When the database last changed."""
    return max([os.stat(path).st_mtime, *_logs(path)])


def columns(connection: sqlite3.Connection, table: str) -> set[str]:
    """The names of a table's columns; none if there is no such table."""
    quoted = table.replace('"', '""')
    return {row[1] for row in connection.execute(f'PRAGMA table_info("{quoted}")')}


def or_null(connection: sqlite3.Connection, table: str, *wanted: str) -> str:
    """A list of columns to select, with NULL for those that this release of the agent lacks."""
    names = columns(connection, table)
    return ", ".join(name if name in names else f"NULL AS {name}" for name in wanted)


def select(connection: sqlite3.Connection, sql: str, *values: object) -> Iterator[dict[str, Any]]:
    """Rows by column name, since columns come and go with the agent's releases."""
    cursor = connection.execute(sql, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _logs(path: str) -> list[float]:
    """The time of the write-ahead log, unless it is absent or empty: any reader makes an empty one."""
    try:
        log = os.stat(os.path.realpath(path) + "-wal" if os.path.islink(path) else path + "-wal")
    except FileNotFoundError:
        return []
    return [log.st_mtime] if log.st_size else []


def _begin(path: str, options: str) -> sqlite3.Connection:
    name = os.fsencode(os.path.abspath(path).replace(os.sep, "/"))
    escaped = "".join(
        chr(byte) if 32 < byte < 127 and byte not in b"%?#" else f"%{byte:02x}" for byte in name
    )
    uri = f"file://{'' if escaped.startswith('/') else '/'}{escaped}?{options}"
    connection = sqlite3.connect(uri, uri=True, timeout=BUSY_TIMEOUT, isolation_level=None)
    try:
        connection.text_factory = lambda text: text.decode(errors="replace")
        connection.execute("BEGIN")
        connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()  # the first read fixes the view
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _failure(error: sqlite3.Error) -> OSError:
    return OSError(f"the database cannot be read ({error})")
