"""Putting a rebuilt store in the place of a damaged one, which is not touched until the new one is whole."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from holdover.errors import StoreError, StoreLockedError
from holdover.reports import Repair
from holdover.store import memories, schema, sessions, skills
from holdover.store.database import Database, explain
from holdover.store.opening import open_database
from holdover.store.pages import Pages
from holdover.store.repair import mend, rebuild, salvage
from holdover.store.repair.salvage import Salvage
from holdover.store.viewer import UNRESTRICTED

# Sessions are accounted for one by one, and the rest is found again.
_UNREPORTED = rebuild.DERIVED | {"sessions", "sources", "folders"}


def repair(path: str) -> Repair:
    if _is_whole(path):
        with closing(open_database(path)) as db:
            return _counted(db, Repair())
    # Both names begin like a backup's, so that forgetting erases them too.
    partial, kept = f"{path}.backup-repair", f"{path}.backup-damaged-{time.time_ns() // 10**6}"
    try:
        _remove(partial)
        with _salvaged(path, alone=True) as found:
            report = _rebuild(found, path, partial)
        for suffix in ("", "-wal"):
            _keep(path + suffix, kept + suffix)
        _remove(path, ("-wal", "-shm"))
        os.replace(partial, path)
    except OSError as error:
        raise StoreError(f"cannot repair the store {path}: {error.strerror}. It was left as it is") from error
    finally:
        with suppress(OSError):
            _remove(partial)
    return replace(report, copy=kept)


def _is_whole(path: str) -> bool:
    """A store that is newer, foreign or out of reach is refused here, as anywhere."""
    try:
        with closing(open_database(path)) as db:
            if db.value("PRAGMA integrity_check(1)") != "ok":
                return False
            with db.writing():
                db.run("INSERT INTO search (search) VALUES ('integrity-check')")
            return True
    except UnicodeDecodeError:  # SQLite's complaint quotes the damage
        return False
    except (StoreError, sqlite3.Error) as error:
        cause = error if isinstance(error, sqlite3.Error) else error.__cause__
        name = getattr(cause, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_READ", "SQLITE_ERROR")):
            return False
        raise


@contextmanager
def _salvaged(path: str, *, alone: bool = False) -> Iterator[Salvage]:
    with ExitStack() as stack:
        file = stack.enter_context(open(path, "rb"))  # closed last, since that drops this process's locks
        if alone:
            _lock(stack.enter_context(closing(sqlite3.connect(path, timeout=1, isolation_level=None))), path)
        log = stack.enter_context(open(f"{path}-wal", "rb")) if os.path.exists(f"{path}-wal") else None
        found = stack.enter_context(closing(Salvage(Pages(file, log))))
        found.read()
        yield found


def _lock(connection: sqlite3.Connection, path: str) -> None:
    """A process that had the old file open would go on writing to it. One that cannot be locked has none."""
    try:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("BEGIN EXCLUSIVE")
    except UnicodeDecodeError:
        pass
    except sqlite3.Error as error:
        if isinstance(explain(error, path), StoreLockedError):
            raise StoreLockedError(
                f"the store {path} is open in another process; stop `holdover serve`, `holdover watch` and "
                "the agents that use `holdover mcp`, then repair it"
            ) from error


def _rebuild(found: Salvage, path: str, partial: str) -> Repair:
    notes = _fall_back(found, path) + mend.mend(found)
    nameless = found.db.execute(
        "SELECT count(DISTINCT id >> 32) FROM events WHERE id >> 32 NOT IN (SELECT number FROM sessions)"
    ).fetchone()[0]
    with closing(open_database(partial)) as db:
        with db.writing(durably=True):
            lost = rebuild.fill(db, found.db)
        db.run("PRAGMA wal_checkpoint(TRUNCATE)")  # closing does it too, but would not report a full disk
        if nameless or found.damaged >= {"sessions", salvage.SESSION_NAMES}:
            lost.append(f"{nameless or 'some'} session(s), except for those that still have a transcript")
        hurt = sorted(found.damaged.intersection(salvage.tables(found.db)) - _UNREPORTED)
        lost += [f"what was on the unreadable pages of the table `{table}`, if anything" for table in hurt]
        return _counted(db, Repair(lost=lost, notes=notes))


def _fall_back(found: Salvage, path: str) -> list[str]:
    """Fill the gaps from the backups, newest first. They hold nothing forgotten: forgetting erases them."""
    notes = []
    # A message in an old outbox may have been sent since.
    wanted = found.damaged.intersection(salvage.tables(found.db)) - {"outbox"}
    for backup in filter(os.path.exists, [f"{path}.backup-{n}" for n in range(len(schema.STEPS), 0, -1)]):
        with _salvaged(backup) as older:
            if count := sum(salvage.copy(older.db, found.db, table) for table in wanted):
                notes.append(f"{count} row(s) came from {backup}, and may be out of date.")
    return notes


def _counted(db: Database, report: Repair) -> Repair:
    return replace(
        report,
        sessions=sessions.count(db, UNRESTRICTED),
        memories=len(memories.where(db, memories.NOT_ERASED)),
        skills=len(skills.every(db)),
    )


def _keep(path: str, kept: str) -> None:
    if os.path.exists(path):
        try:
            os.link(path, kept)
        except OSError:  # a file system without hard links
            shutil.copy(path, kept)


def _remove(path: str, suffixes: tuple[str, ...] = ("", "-wal", "-shm")) -> None:
    for suffix in suffixes:
        with suppress(FileNotFoundError):
            os.unlink(path + suffix)
