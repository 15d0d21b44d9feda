"""Folders as they travel, and where those of other machines are filed here."""

import os
import posixpath
from dataclasses import replace

from holdover.config import Config
from holdover.store import folders, imported, sharing, sightings
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.system.paths import foreign, within
from holdover.system.repo import normalise_remote
from holdover.system.text import printable
from holdover.team.portable import Place
from holdover.team.settings import is_loose, project_name

# Stands in for a path that already means another project here, such as /workspace.
ELSEWHERE = "/elsewhere"


def describe(db: Database, config: Config, path: str | None) -> Place | None:
    if not path:
        return None
    known = folders.get(db, path) or Folder(path, path)
    if is_loose(known, config):
        return Place(path=path)
    root = known.root
    if root and not within(path, root):  # it was reached through a link
        below = known.real[len(root) :]
        root = path.removesuffix(below) if path.endswith(below) else path
    return Place(path=path, root=root, remote=known.remote or None, root_commit=known.root_commit)


def moved(path: str, old: str, new: str) -> str:
    if old == new or not within(path, old):
        return path
    below = path[len(old) :]
    return new + (below if old.startswith("/") else below.replace("\\", "/"))


class Filing:
    """Gives each place a row in `folders`. The caller holds the transaction."""

    def __init__(self, db: Database, config: Config) -> None:
        self.db = db
        self.config = config
        self._excluded = [folder for folder in folders.every(db) if folder.is_excluded(config)]
        self._filed: dict[str, Folder | None] = {}

    def folder(self, place: Place) -> Folder | None:
        """None if the project is excluded, by its path there or by that of its checkout here."""
        if (key := place.line()) not in self._filed:
            self._filed[key] = self._file(place)
        return self._filed[key]

    def rolled_back(self) -> None:
        self._filed.clear()

    def _file(self, place: Place) -> Folder | None:
        path, root = printable(place.path), printable(place.root or place.path)
        remote = scrub(normalise_remote(place.remote)) if place.remote else None
        away = Folder(path, path, root if within(path, root) else path, None, remote, place.root_commit)
        if self.config.excludes(path) or any(imported.same_repository(away, f) for f in self._excluded):
            return None
        if not (name := project_name(away)):
            sightings.notice(self.db, path)
            return Folder(path, path)
        if self._is_taken(away):
            root = posixpath.join(ELSEWHERE, *(p for p in name.split("/") if p.strip(".")))
            path = moved(path, away.root or path, root)
            away = replace(away, path=path, real=path, root=root)
        sharing.add_folder(self.db, away)
        return away

    def _is_taken(self, away: Folder) -> bool:
        path = away.path
        if not (os.path.isabs(path) or foreign(path)):
            return True
        here = folders.get(self.db, path)
        if not here and not foreign(path) and os.path.isdir(path):
            here = folders.look_at(path)
        if here and here.repository and not here.root_commit:
            here.root_commit = folders.root_commit(path)
        return here is not None and not imported.same_repository(away, here)
