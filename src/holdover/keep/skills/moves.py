"""Finding a skill's project, and the copies in it, after its folder was renamed or moved."""

from __future__ import annotations

import os
from functools import cached_property, lru_cache

from holdover.keep.skills import files
from holdover.store import folders, imported, skills
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.store.skills import Row
from holdover.system import repo
from holdover.system.paths import within


class Moves:
    """It only looks. A move is recorded when the skill is next published."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._found: dict[tuple[str, str], str | None] = {}

    def project(self, row: Row) -> str | None:
        """Where the project is now. If that cannot be told, where it was."""
        if not row.project or os.path.isdir(row.project):
            return row.project
        if (key := (row.id, row.project)) not in self._found:
            self._found[key] = self._successor(row, row.project)
        return self._found[key] or row.project

    def paths(self, row: Row, project: str | None) -> dict[str, str]:
        """By the path that each copy has if its project is now at `project`, the one that is on record."""
        recorded = skills.copies(self.db, row)
        if not row.project or not project or project == row.project:
            return {path: path for path in recorded}
        moved = {os.path.join(project, inner): path for inner, path in _inside(row.project, recorded).items()}
        return moved | {path: path for path in recorded if not within(path, row.project)}

    def copies(self, row: Row, project: str | None) -> dict[str, str]:
        """By those `paths`, the digest of what was written."""
        recorded = skills.copies(self.db, row)
        return {now: recorded[was] for now, was in self.paths(row, project).items()}

    def _successor(self, row: Row, gone: str) -> str | None:
        """The one folder that has taken the copies along, or else the repository's one checkout."""
        was = folders.get(self.db, gone) or folders.Folder(gone, gone)
        if imported.is_away(was):
            return None
        recorded = skills.copies(self.db, row)
        ours = {*recorded.values(), *(files.digest(v.text.encode()) for v in skills.versions(self.db, row))}
        carriers, checkouts = [], []
        for root in {*_beside(gone), *(folder.root or folder.real for folder in self._known)}:
            if not os.access(root, os.R_OK | os.X_OK) or os.path.islink(root):
                continue
            paths = (os.path.join(root, inner) for inner in _inside(gone, recorded))
            held = [path for path in paths if path not in recorded and os.access(path, os.R_OK)]
            same = _is_checkout(root, was)
            if (same and held) or any(files.digest(files.read(path) or b"") in ours for path in held):
                carriers.append(root)
            elif same:
                checkouts.append(root)
        found = carriers or checkouts
        return found[0] if len(found) == 1 else None

    @cached_property
    def _known(self) -> list[Folder]:
        return [folder for folder in folders.every(self.db) if not imported.is_away(folder)]


def _inside(project: str, copies: dict[str, str]) -> dict[str, str]:
    """The paths that lie in the project, by their relative paths."""
    return {os.path.relpath(path, project): path for path in copies if within(path, project)}


def _beside(folder: str) -> list[str]:
    try:
        return [entry.path for entry in os.scandir(os.path.dirname(folder)) if entry.is_dir()]
    except OSError:
        return []


def _is_checkout(root: str, was: Folder) -> bool:
    """Whether `root` is the main work tree of that repository."""
    checkout = repo.locate(root) if was.repository else None
    if not checkout or checkout.root != root or checkout.git_dir != checkout.common_dir:
        return False
    if checkout.common_dir == was.repository:
        return True
    if repo.remote(checkout) != was.remote:
        return False
    if was.remote or not was.root_commit:
        return bool(was.remote)
    return _root_commit(root, os.stat(checkout.git_dir).st_mtime_ns) == was.root_commit


@lru_cache(256)
def _root_commit(root: str, _changed: int) -> str | None:
    """It runs git, and the page looks for a lost project every few seconds."""
    checkout = repo.locate(root)
    return repo.root_commit(checkout) if checkout else None
