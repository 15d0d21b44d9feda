"""What is known of each folder that a session ran in. It is remembered, so that it outlives the folder."""

from __future__ import annotations

import json
import os

from holdover.record import Record
from holdover.store.replaced import Occupant
from holdover.system import repo
from holdover.system.paths import original, real, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.config import Config
    from holdover.store.database import Database


class Folder(Record):
    """`repository` is the git folder that all worktrees share; `root` is this folder's work tree."""

    path: str
    real: str
    root: str | None = None
    repository: str | None = None
    remote: str | None = None
    root_commit: str | None = None

    def lies_in(self, other: str) -> bool:
        """Or did, before another project took its place."""
        pairs = ((self.path, other), (self.real, real(other)))
        return any(within(path, top) or within(original(path), top) for path, top in pairs)

    def is_excluded(self, config: Config) -> bool:
        main = self.repository and os.path.dirname(self.repository)
        return config.excludes(self.path, self.real, main)


def look_at(path: str) -> Folder:
    checkout = repo.locate(path)
    if checkout is None:
        return Folder(path, real(path))
    return Folder(path, real(path), checkout.root, checkout.common_dir, repo.remote(checkout))


def every(db: Database) -> list[Folder]:
    return where(db, "1")


def where(db: Database, condition: str, *values: object) -> list[Folder]:
    return [Folder(*row) for row in db.rows(f"SELECT * FROM folders WHERE {condition}", *values)]


def get(db: Database, path: str | None) -> Folder | None:
    row = db.row("SELECT * FROM folders WHERE path = ?", path)
    return Folder(*row) if row else None


def excluded(db: Database, config: Config) -> list[str]:
    return [f.path for f in every(db) if f.is_excluded(config)] if config.settings.get("exclude") else []


def notice(db: Database, path: str) -> None:
    if get(db, path) is None:
        folder = look_at(path)
        if os.path.isdir(path) and _is_text(folder):
            occupant = _make_way(db, path)
            if not db.value("SELECT 1 FROM sightings WHERE path = ?", occupant.top):
                occupant.note()
        save(db, folder)


def refresh(db: Database, path: str, recorded_remote: str | None) -> None:
    """Learn a folder's repository while it exists; of one that is gone, keep what a session recorded."""
    if not os.path.isdir(path):
        known = get(db, path) or Folder(path, path)
        save(db, known.replace(remote=known.remote or recorded_remote))
        return
    folder = look_at(path)
    if not _is_text(folder):
        save(db, folder)
        return
    occupant = _make_way(db, path)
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
        from holdover.store import former

        with db.writing():
            former.set_aside(occupant, displaced)
    return occupant


def root_commit(path: str) -> str | None:
    checkout = repo.locate(path)
    return repo.root_commit(checkout) if checkout else None


def save(db: Database, folder: Folder) -> None:
    folder = folder if _is_text(folder) else Folder(folder.path, folder.path)
    db.run("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?, ?)", *folder.to_dict().values())


def _is_text(folder: Folder) -> bool:
    """It may link to a name that is not."""
    names = "".join(filter(None, folder.to_dict().values()))
    return names.encode(errors="replace").decode() == names
