"""Which of the folders that sessions ran in belong to the project that is asked about."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from functools import cached_property

from holdover.config import Config
from holdover.store import folders, imported
from holdover.store.backlog import Waiting
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.store.replaced import Occupant
from holdover.store.viewer import Viewer
from holdover.system import repo
from holdover.system.paths import foreign, former_root, original, real, real_folder, within
from holdover.system.text import printable

HERE, BESIDE, THEIRS, ABOVE = range(4)  # THEIRS ranks a colleague's session; no folder has that tier


class Project:
    """`tiers` places each of the project's folders: in this checkout, in another one, or above it."""

    def __init__(self, db: Database, config: Config, cwd: str) -> None:
        self.asked = cwd if foreign(cwd) else os.path.abspath(cwd)
        self.real = real_folder(self.asked)
        checkout = repo.locate(self.real)
        # A repository of dotfiles in the home folder does not make one project of all that is below it.
        if checkout and checkout.root != self.real and within(real(config.places.user_home), checkout.root):
            checkout = None
        self.checkout = checkout
        self.root = checkout.root if checkout else self.real
        self.remote = repo.remote(checkout) if checkout else None
        self._remotes = list(repo.remotes(checkout).values()) if checkout else []
        self.worktrees = [root for root in repo.worktrees(checkout) if root != self.root] if checkout else []
        self.moved: dict[str, str] = {}  # by folder that is gone: the root that this checkout has replaced
        self.tiers: dict[str, int] = {}
        self._excluded: list[str] = []
        self._root_commit: list[str | None] = []
        # Folders that are still on record as another project's, which had this place. Indexing moves them.
        self.displaced: list[str] = []
        self._former: list[str] = []  # those, and the ones that it has moved
        self._known: list[Folder] = []
        self.refresh(db, config)

    def refresh(self, db: Database, config: Config) -> None:
        """Take in the folders that the store has learnt of since."""
        self._db, known = db, folders.every(db)
        if (self.displaced or not self._known) and os.path.isdir(self.real):
            self.displaced = [folder.path for folder in Occupant(db, self.real).displaced(known)]
        self._known = [folder for folder in known if folder.path not in self.displaced]
        for folder in known:
            if folder.path in self.tiers or folder.path in self._excluded:
                continue
            if folder.is_excluded(config):
                self._excluded.append(folder.path)
            elif folder.path not in self.displaced and (tier := self._tier(folder)) is not None:
                self.tiers[folder.path] = tier
                if tier == HERE and not self.checkout:
                    self._note_old_path(folder)
        aside = (f for f in known if former_root(f.real) and within(original(f.real), self.root))
        self._former = self.displaced + [folder.path for folder in aside if folder.path not in self.tiers]

    def gather(self, db: Database, config: Config) -> bool:
        """Take in the sessions that ran in this project under a path which is not here. False if none is new.

        It writes, but only if the home folder or `exclude` has changed, or there are new such sessions.
        """
        is_changed = bool(folders.homes(db)) and folders.note_home(db, config.places.user_home)
        if config.exclude and db.meta("exclude") != json.dumps(config.exclude):
            folders.follow_exclude(db, config)
        if (serial := db.meta(folders.STRAYS)) and os.path.isdir(self.root):
            is_changed |= self._claim_strays(db, config, serial)
        if is_changed:
            self.refresh(db, config)
        return is_changed

    def _claim_strays(self, db: Database, config: Config, serial: int) -> bool:
        name, fetched = f"{folders.STRAYS} {printable(self.root)}", self._last_fetch()
        looked_at, fetched_then = json.loads(db.meta(name) or "[0, null]")
        if (looked_at, fetched_then) == (serial, fetched):
            return False
        from holdover.find import traces  # late: most runs find no new session of that kind

        if not self.checkout:
            traces.claim_for_plain_folder(db, config, self.root, looked_at)
        elif not traces.claim(db, config, self.checkout, looked_at, recent_too=fetched != fetched_then):
            return False
        with db.writing():
            db.set_meta(name, json.dumps([serial, fetched]))
        return True

    def _last_fetch(self) -> float | None:
        """When commits from elsewhere may last have come."""
        if not self.checkout:
            return None
        paths = (os.path.join(self.checkout.git_dir, name) for name in ("FETCH_HEAD", "config"))
        return max(map(os.path.getmtime, filter(os.path.exists, paths)), default=None)

    def unplaced(self) -> list[str]:
        """The folders that are not here, whose sessions may prove to be this project's once they are read."""
        return [
            folder.path for folder in self._known if folder.path not in self.tiers and folder.is_unplaced()
        ]

    def may_hold(self, waiting: Waiting) -> bool:
        """As far as can be told of a session that has not been read."""
        paths = (waiting.cwd, waiting.later_cwd)
        return any(path in self.tiers for path in paths) or any(
            folder.path in paths and folder.is_unplaced() for folder in self._known
        )

    @cached_property
    def branch(self) -> str | None:
        """The one that is checked out here."""
        return repo.branch(self.checkout) if self.checkout else None

    def restrict(self, viewer: Viewer) -> Viewer:
        """The viewer as it asks from here, with the folders that are excluded or set aside by now."""
        return replace(
            viewer, excluded=viewer.excluded.union(self._excluded), set_aside=frozenset(self._former)
        )

    def is_set_aside(self, folder: str | None) -> bool:
        """Whether it belongs to another project, which had this one's place before."""
        return folder in self._former

    def folders(self, *tiers: int) -> list[str]:
        return [path for path, tier in self.tiers.items() if not tiers or tier in tiers]

    def holds(self, path: str) -> bool:
        return within(path, self.root) or within(real(path), self.root)

    def _note_old_path(self, folder: Folder) -> None:
        """A plain folder's path may be gone, as after the home folder has moved."""
        if folder.path != folder.real and within(folder.real, self.root) and not os.path.isdir(folder.path):
            below = len(folder.real) - len(self.root)
            self.moved[folder.path] = folder.path[: len(folder.path) - below]

    def _tier(self, folder: Folder) -> int | None:
        if imported.is_away(folder):
            return self._elsewhere(folder)
        path = folder.real
        inside = within(path, self.root) or within(folder.path, self.asked)
        if self.checkout:
            if folder.repository == self.checkout.common_dir and folder.root != self.root and not inside:
                return BESIDE
            if any(within(path, root) and (within(root, self.root) or not inside) for root in self.worktrees):
                return BESIDE
            if inside:
                return (
                    HERE
                    if folder.root in (None, self.root) or not within(folder.root or "", self.root)
                    else BESIDE
                )
            if (tier := self._same_repository(folder)) is not None:
                return tier
        elif inside:
            return HERE
        return ABOVE if within(self.root, path) else None

    def _elsewhere(self, folder: Folder) -> int | None:
        """Another machine's folder counts by its repository alone, whatever its path means here."""
        if not self.checkout:
            return HERE if within(self.asked, folder.root or "") else None
        ours = replace(folder, remote=self.remote, root_commit=None)
        if not (self.remote == folder.remote and self.remote):
            if repo.is_hosted(self.remote) and repo.is_hosted(folder.remote):
                return None
            ours.root_commit = self._own_root_commit()
        if not imported.same_repository(folder, ours):
            return None
        self.moved[folder.path] = folder.root or folder.path
        return HERE

    def _same_repository(self, folder: Folder) -> int | None:
        """Another clone of this repository, or this checkout before it was renamed."""
        # A repository that was renamed and cloned anew looks like another, until it has the old address too.
        is_named = self.checkout and former_root(folder.path) and folder.remote in self._remotes
        if (folder.remote != self.remote and not is_named) or not (folder.remote or folder.root_commit):
            return None
        gone = self._has_left(folder)
        if not gone and not folder.remote:
            return None  # projects made from one template share a root commit
        if (
            folder.root_commit
            and (ours := self._own_root_commit()) != folder.root_commit
            and (ours or not folder.remote)
        ):
            return None
        if gone:
            self.moved[folder.path] = folder.root or folder.path
        linked_worktree = folder.repository and folder.root and not within(folder.repository, folder.root)
        return HERE if gone and not linked_worktree else BESIDE

    def _has_left(self, folder: Folder) -> bool:
        """Whether its checkout is gone, or another project has its place."""
        place = folder.root or folder.real
        return not os.path.isdir(place) or bool(Occupant(self._db, place).displaced([folder]))

    def _own_root_commit(self) -> str | None:
        if not self._root_commit:
            known = (f.root_commit for f in self._known if f.root == self.root and f.remote == self.remote)
            self._root_commit.append(next(filter(None, known), None) or folders.root_commit(self.root))
        return self._root_commit[0]
