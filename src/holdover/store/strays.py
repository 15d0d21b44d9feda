"""Sessions whose folder is not here: a container's, another system's, or one that was removed or moved.

One such path, as /workspace, can stand for any number of projects. So each session is tied to a checkout by
its own traces (`find.traces`), and is then filed under that checkout.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, replace
from typing import Any

from holdover.config import Config
from holdover.digest.model import Digest
from holdover.store import folders, imported, sessions, sightings, threads
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.system.paths import within

TIED = "tied"  # among the facts: the folder that it ran in, the root above that, and the checkout's root


@dataclass
class Stray:
    stored: Stored
    folder: str
    remote: str | None
    digest: Digest


def note(db: Database, number: int, cwd: str | None, remote: str | None) -> None:
    """After a session is read. Its folder has the remote that it recorded, while all sessions there agree."""
    folder = folders.get(db, cwd)
    if not folder or not folder.is_unplaced():
        db.run("DELETE FROM strays WHERE session = ?", number)
        return
    db.set_meta(folders.STRAYS, serial := (db.meta(folders.STRAYS) or 0) + 1)
    db.run("INSERT OR REPLACE INTO strays VALUES (?, ?)", number, serial)
    if folder.remote and folder.remote != remote:
        folders.save(db, replace(folder, remote=None))
        db.run("INSERT OR REPLACE INTO strays SELECT number, ? FROM sessions WHERE cwd = ?", serial, cwd)
    elif remote and not db.value("SELECT 1 FROM sessions WHERE cwd = ? AND number != ?", cwd, number):
        folders.save(db, replace(folder, remote=remote))


def waiting(db: Database, config: Config, after: int, ended_after: float | None) -> list[Stray]:
    """Those that were read after a serial number, or that ended after a moment."""
    sql = """SELECT number, json_extract(facts, '$.remote') FROM strays
        CROSS JOIN sessions ON number = strays.session JOIN digests ON digests.session = number
        WHERE (serial > ? OR ended > ?) AND chat ISNULL AND NOT subagent"""
    found = []
    for number, remote in db.rows(sql, after, ended_after):
        stored = sessions.by_number(db, UNRESTRICTED, number)
        if not stored or not (folder := folders.get(db, stored.cwd)) or imported.get(db, number):
            continue
        if folder.is_unplaced() and not (folder.remote or folder.is_excluded(config)):
            found.append(Stray(stored, folder.path, remote, sessions.digest(db, stored)))
    return found


def was_plain(db: Database, path: str) -> bool:
    """Whether a folder that is not here now was seen while it was, and so is known to be no checkout."""
    return bool(db.value("SELECT 1 FROM sightings WHERE path = ? AND inode NOT NULL", path))


def tie(db: Database, stray: Stray, old_root: str, root: str) -> None:
    """File a session under the checkout that it saw at `old_root`, with its memories and skills."""
    stored, tied = stray.stored, [stray.folder, old_root, root]
    digest = sessions.digest(db, stored)
    sightings.refresh(db, root, None)
    cwd = filed(db, {TIED: tied}, stray.folder, digest)
    sql = f"UPDATE digests SET gist = ?, facts = json_set(facts, '$.{TIED}', json(?)) WHERE session = ?"
    db.run(sql, digest.dump(), json.dumps(tied), stored.number)
    db.run("UPDATE sessions SET cwd = ? WHERE number = ?", cwd, stored.number)
    db.run("UPDATE sources SET later_cwd = ? WHERE session = ? AND +agent = ?", cwd, stored.id, stored.agent)
    db.run("DELETE FROM strays WHERE session = ?", stored.number)
    threads.note_change(db, stored.number)
    own = "agent = ?3 AND session = ?4"
    drafted = f"id IN (SELECT skill FROM skill_versions WHERE number = 1 AND {own})"
    for table, condition in (("memories", own), ("skills", drafted)):
        sql = f"UPDATE {table} SET project = ?1 WHERE project = ?2 AND {condition}"
        db.run(sql, root, stray.folder, stored.agent, stored.id)


def filed(db: Database, facts: dict[str, Any], cwd: str | None, digest: Digest) -> str | None:
    """The folder that a session of `cwd` is filed under. If it is tied, its digest gets the paths here."""
    if TIED not in facts or not cwd:
        return cwd
    _, old_root, root = facts[TIED]
    if not (within(cwd, old_root) or within(cwd, root)):
        return cwd  # it has moved on
    digest.relocate(old_root, root)
    if not os.path.isdir(digest.claims.cwd or ""):
        digest.claims.cwd = root
    sightings.notice(db, digest.claims.cwd or root)
    return digest.claims.cwd
