"""A lock between processes that ends with its holder. SQLite has one for every system."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def exclusive(data: str, name: str, timeout: float) -> Iterator[bool]:
    """Yields whether the lock was got within `timeout` seconds."""
    path = os.path.join(data, f"{name}.lock")
    if not os.path.exists(path):
        os.makedirs(data, mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    with closing(sqlite3.connect(path, timeout=timeout, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        yield connection.in_transaction
