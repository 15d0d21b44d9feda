"""What is known of each folder that a session ran in. It is remembered, so that it outlives the folder."""

from __future__ import annotations

import json
import os
from dataclasses import astuple, replace

from holdover.config import Config
from holdover.light import light_dataclass
from holdover.store.database import Database
from holdover.system import repo
from holdover.system.paths import former_root, original, real, real_folder, within

STRAYS = "strays"  # in `meta`: it rises whenever a session of an unplaced folder is read


@light_dataclass
class Folder:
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

    def is_unplaced(self) -> bool:
        """Whether it is not here, and was never seen as a checkout. See `store.strays`."""
        return not (self.root or former_root(self.path) or os.path.isdir(self.real))

    def is_excluded(self, config: Config) -> bool:
        main = self.repository and os.path.dirname(self.repository)
        return config.excludes(self.path, self.real, main)


def look_at(path: str) -> Folder:
    checkout = repo.locate(path)
    if checkout is None:
        return Folder(path, real_folder(path))
    return Folder(path, real_folder(path), checkout.root, checkout.common_dir, repo.remote(checkout))


def every(db: Database) -> list[Folder]:
    return where(db, "1")


def where(db: Database, condition: str, *values: object) -> list[Folder]:
    return [Folder(*row) for row in db.rows(f"SELECT * FROM folders WHERE {condition}", *values)]


def get(db: Database, path: str | None) -> Folder | None:
    row = db.row("SELECT * FROM folders WHERE path = ?", path)
    return Folder(*row) if row else None


def excluded(db: Database, config: Config) -> list[str]:
    return [f.path for f in every(db) if f.is_excluded(config)] if config.settings.get("exclude") else []


def follow_exclude(db: Database, config: Config) -> None:
    """A session that began in a folder which is excluded by now goes back to it, wherever it was filed."""
    paths = excluded(db, config)
    sql = """SELECT sources.cwd, number FROM sources JOIN sessions ON sessions.id = session
        AND sessions.agent = sources.agent WHERE sources.cwd IN (SELECT value FROM json_each(?1))
        AND sessions.cwd NOT IN (SELECT value FROM json_each(?1))"""
    if paths and (found := db.rows(sql, json.dumps(paths))):
        with db.writing():
            db.run_many("UPDATE sessions SET cwd = ? WHERE number = ?", found)


def is_plain(path: str, config: Config) -> bool:
    """Whether a folder is in no repository, or only in one of dotfiles."""
    checkout = repo.locate(path)
    return not checkout or within(real(config.places.user_home), checkout.root)


def homes(db: Database) -> list[str]:
    """The home folders that this store has been used in."""
    found: list[str] = json.loads(db.meta("homes") or "[]")
    return found


def note_home(db: Database, home: str) -> bool:
    """Whether it is new. If the home has moved, its plain folders' old paths now lead to the new ones."""
    known, home = homes(db), real(home)
    if known[-1:] == [home] or not is_text(Folder(home, home)):
        return False
    with db.writing():
        for old in (old for old in known if not os.path.isdir(old) or real(old) == home):
            for folder in where(db, "root ISNULL AND remote ISNULL"):
                if within(folder.real, old):
                    save(db, replace(folder, real=home + folder.real[len(old) :]))
        db.set_meta("homes", json.dumps([*(old for old in known if old != home), home]))
    return True


def root_commit(path: str) -> str | None:
    checkout = repo.locate(path)
    return repo.root_commit(checkout) if checkout else None


def save(db: Database, folder: Folder) -> None:
    folder = folder if is_text(folder) else Folder(folder.path, folder.path)
    db.run("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?, ?)", *astuple(folder))


def add_root(db: Database, root: str) -> None:
    """Record a work tree's root from what is known of a folder in it, unless it is known itself."""
    sql = """INSERT OR IGNORE INTO folders
        SELECT ?1, ?1, root, repository, remote, root_commit FROM folders WHERE root = ?1 LIMIT 1"""
    db.run(sql, root)


def is_text(folder: Folder) -> bool:
    """It may link to a name that is not."""
    names = "".join(filter(None, astuple(folder)))
    return names.encode(errors="replace").decode() == names
