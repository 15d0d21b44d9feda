"""What is known of each folder that a session ran in. It is remembered, so that it outlives the folder."""

from __future__ import annotations

import os

from holdover.record import Record
from holdover.store import replaced
from holdover.system import repo
from holdover.system.paths import real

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

    def is_excluded(self, config: Config) -> bool:
        main = self.repository and os.path.dirname(self.repository)
        return config.excludes(self.path, self.real, main)


def look_at(path: str) -> Folder:
    checkout = repo.locate(path)
    if checkout is None:
        return Folder(path, real(path))
    return Folder(path, real(path), checkout.root, checkout.common_dir, repo.remote(checkout))


def every(db: Database) -> list[Folder]:
    return [Folder(*row) for row in db.rows("SELECT * FROM folders")]


def get(db: Database, path: str | None) -> Folder | None:
    row = db.row("SELECT * FROM folders WHERE path = ?", path)
    return Folder(*row) if row else None


def excluded(db: Database, config: Config) -> list[str]:
    return [f.path for f in every(db) if f.is_excluded(config)] if config.settings.get("exclude") else []


def notice(db: Database, path: str) -> None:
    if get(db, path) is None:
        _save(db, look_at(path))


def refresh(db: Database, path: str, recorded_remote: str | None) -> None:
    """Learn a folder's repository while it exists; of one that is gone, keep what a session recorded."""
    known = get(db, path) or Folder(path, path)
    if not os.path.isdir(path):
        _save(db, known.replace(remote=known.remote or recorded_remote))
        return
    folder = look_at(path)
    if checkout := repo.locate(path):
        replaced.record(db, checkout, folder.remote, _of_repository(db, checkout.common_dir))
        same = (f.root_commit for f in _of_repository(db, checkout.common_dir) if f.remote == folder.remote)
        folder.root_commit = next(filter(None, same), None) or repo.root_commit(checkout)
    _save(db, folder)


def _of_repository(db: Database, repository: str) -> list[Folder]:
    return [Folder(*row) for row in db.rows("SELECT * FROM folders WHERE repository = ?", repository)]


def root_commit(path: str) -> str | None:
    checkout = repo.locate(path)
    return repo.root_commit(checkout) if checkout else None


def _save(db: Database, folder: Folder) -> None:
    try:
        db.run("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?, ?)", *folder.to_dict().values())
    except UnicodeEncodeError:  # it links to a name that is not text
        _save(db, Folder(folder.path, folder.path))
