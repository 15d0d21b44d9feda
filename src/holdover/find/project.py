"""Which of the folders that sessions ran in belong to the project that is asked about."""

from __future__ import annotations

import os

from holdover.store import arrivals, folders, replaced
from holdover.system import repo
from holdover.system.paths import real, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.config import Config
    from holdover.store.database import Database
    from holdover.store.folders import Folder

HERE, BESIDE, THEIRS, ABOVE = range(4)  # THEIRS ranks a colleague's session; no folder has that tier


class Project:
    """`tiers` places each of the project's folders: in this checkout, in another one, or above it."""

    def __init__(self, db: Database, config: Config, cwd: str) -> None:
        self.asked = os.path.abspath(cwd)
        self.real = real(self.asked)
        checkout = repo.locate(self.real)
        # A repository of dotfiles in the home folder does not make one project of all that is below it.
        if checkout and checkout.root != self.real and within(real(config.places.user_home), checkout.root):
            checkout = None
        self.checkout = checkout
        self.root = checkout.root if checkout else self.real
        self.remote = repo.remote(checkout) if checkout else None
        self.worktrees = [root for root in repo.worktrees(checkout) if root != self.root] if checkout else []
        self.moved: dict[str, str] = {}  # by folder that is gone: the root that this checkout has replaced
        self.tiers: dict[str, int] = {}
        self.excluded: list[str] = []
        self._root_commit: list[str | None] = []
        self.refresh(db, config)
        # The sessions of the folders in `former`, up to the time `since`, ran in another repository.
        ours = [folder for folder in self._known if checkout and folder.repository == checkout.common_dir]
        self.since = replaced.until(db, checkout, self.remote, ours) if checkout else 0.0
        self.former = [folder.path for folder in ours] if self.since else []

    def refresh(self, db: Database, config: Config) -> None:
        """Take in the folders that the store has learnt of since."""
        self._known = folders.every(db)
        for folder in self._known:
            if folder.path in self.tiers or folder.path in self.excluded:
                continue
            if folder.is_excluded(config):
                self.excluded.append(folder.path)
            elif (tier := self._tier(folder)) is not None:
                self.tiers[folder.path] = tier

    def folders(self, *tiers: int) -> list[str]:
        return [path for path, tier in self.tiers.items() if not tiers or tier in tiers]

    def holds(self, path: str) -> bool:
        return within(path, self.root) or within(real(path), self.root)

    def _tier(self, folder: Folder) -> int | None:
        if arrivals.is_away(folder):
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
        ours = folder.replace(remote=self.remote, root_commit=None)
        if not (self.remote == folder.remote and self.remote):
            if arrivals.is_hosted(self.remote) and arrivals.is_hosted(folder.remote):
                return None
            ours.root_commit = self._own_root_commit()
        if not arrivals.same_repository(folder, ours):
            return None
        self.moved[folder.path] = folder.root or folder.path
        return HERE

    def _same_repository(self, folder: Folder) -> int | None:
        """Another clone of this repository, or this checkout before it was renamed."""
        if folder.remote != self.remote or not (folder.remote or folder.root_commit):
            return None
        gone = not os.path.isdir(folder.root or folder.real)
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

    def _own_root_commit(self) -> str | None:
        if not self._root_commit:
            known = (f.root_commit for f in self._known if f.root == self.root and f.remote == self.remote)
            self._root_commit.append(next(filter(None, known), None) or folders.root_commit(self.root))
        return self._root_commit[0]
