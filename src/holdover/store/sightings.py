"""Looking at a folder as it is now, and noting what it holds."""

from __future__ import annotations

import json
import os
from dataclasses import replace

from holdover.errors import HoldoverError
from holdover.store import former, imported
from holdover.store.database import Database
from holdover.store.folders import Folder, get, is_text, look_at, root_commit, save, where
from holdover.store.replaced import Occupant


def notice(db: Database, path: str) -> None:
    if get(db, path) is None:
        folder = look_at(path)
        if os.path.isdir(path) and is_text(folder):
            occupant = _make_way(db, path)
            if not db.value("SELECT 1 FROM sightings WHERE path = ?", occupant.top):
                occupant.note()
        save(db, folder)


def refresh(db: Database, path: str, recorded_remote: str | None) -> None:
    """Learn a folder's repository while it exists; of one that is gone, keep what a session recorded."""
    if not os.path.isdir(path):
        known = get(db, path) or Folder(path, path)
        # Of one that was never seen as a checkout, `strays.note` decides.
        save(db, replace(known, remote=known.remote or recorded_remote) if known.root else known)
        return
    folder = look_at(path)
    if not is_text(folder):
        save(db, folder)
        return
    occupant = _make_way(db, path)
    if occupant.is_unknown:  # what is on record stands until git can tell
        notice(db, path)
        known = get(db, path) or folder
        save(db, replace(known, remote=known.remote or recorded_remote))
        return
    if folder.root:
        same = where(db, "root = ? AND remote IS ? AND root_commit NOT NULL", folder.root, folder.remote)
        commit = same[0].root_commit if same else None
        is_known = commit and occupant.is_as_last_seen(folder.root)
        folder.root_commit = commit if is_known else occupant.root_commit or commit
        sql = "UPDATE folders SET remote = ?, root_commit = ? WHERE root = ? AND repository = ?"
        db.run(sql, folder.remote, folder.root_commit, folder.root, folder.repository)
    occupant.note()
    save(db, folder)


def _make_way(db: Database, path: str) -> Occupant:
    """Set aside another project that was in this place, before what is known of it is overwritten."""
    occupant = Occupant(db, path)
    top, checkout = occupant.top, occupant.checkout
    above = [top]
    while (parent := os.path.dirname(above[-1])) != above[-1]:
        above.append(parent)
    near = "real BETWEEN ? AND ? OR root IN (SELECT value FROM json_each(?)) OR repository = ?"
    known = where(db, near, top, top + "\U0010ffff", json.dumps(above), checkout and checkout.common_dir)
    if displaced := occupant.displaced(known):
        with db.writing():
            former.set_aside(occupant, displaced)
    return occupant


def writable_project(db: Database, path: str) -> str:
    """`path`; or for another machine's, the checkout here, which may be the current folder. It writes."""
    away = get(db, path)
    if not away or not imported.is_away(away):
        return path
    current = look_at(os.getcwd())
    current.root_commit = root_commit(current.path)
    here = current.root if imported.same_repository(away, current) else imported.checkout_here(db, path)
    if not here:
        raise HoldoverError(f"no checkout of {away.remote or path} is known here; run this again in one")
    refresh(db, here, None)
    return here
