"""Telling when a folder no longer holds the project that it held when it was last seen.

The same remote, the same repository at a new address, and the same files with git added or removed are all
the same project. A clone of another address, even a fork, or a repository with another history is not.
"""

from __future__ import annotations

import os
import time
from functools import cached_property

from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.system import origins, repo
from holdover.system.paths import former_root, real, within
from holdover.system.repo import is_hosted

_CLONED = "SELECT cloned FROM sightings WHERE path = ?"


class Occupant:
    """What is in an existing folder now: a checkout, or none. `top` is the checkout's root, or the folder."""

    def __init__(self, db: Database, path: str) -> None:
        self.db = db
        self.checkout = repo.locate(path)
        self.top = self.checkout.root if self.checkout else real(path)
        self.remote = repo.remote(self.checkout) if self.checkout else None
        self.is_unknown = bool(self.checkout and not repo.is_readable(self.checkout))  # git cannot say
        self._has: dict[str, bool | None] = {}

    @cached_property
    def born(self) -> float:
        return origins.born(self.checkout) if self.checkout else 0.0

    @cached_property
    def root_commit(self) -> str | None:
        return repo.root_commit(self.checkout) if self.checkout else None

    def note(self) -> None:
        """Record that it was seen. The caller has set aside what it displaced."""
        checkout = self.checkout
        if self.is_as_last_seen(self.top) and (last := self.db.row(_CLONED, self.top)):
            cloned = last[0]  # spares asking git
        else:
            cloned = self.born if checkout and origins.is_clone(checkout) else None
        row = (self.top, time.time(), origins.inode(checkout.git_dir if checkout else self.top), cloned)
        self.db.run("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?)", *row)

    def is_as_last_seen(self, root: str) -> bool:
        """Whether its git folder is the one that was last seen at `root`. A new one may reuse the inode."""
        seen, inode = self._sighting(root)
        return bool(self.checkout and inode == origins.inode(self.checkout.git_dir) and self.born <= seen)

    def arrived(self, root: str) -> float:
        """About when it took the place of what was last seen at `root`."""
        return max(self.born, self._sighting(root)[0])

    def displaced(self, known: list[Folder]) -> list[Folder]:
        """Those of the known folders that belonged to another project in this place, with its worktrees."""
        if self.is_unknown:
            return []
        known = [folder for folder in known if not former_root(folder.path)]
        if not self.checkout:
            around = (folder for folder in known if folder.root and within(self.top, folder.root))
            return [folder for folder in around if self._was_cleared(folder)]
        inside = [f for f in known if within(f.real, self.top) and not self._is_nested_checkout(f)]
        # Of these the place tells nothing: they go the way of the checkout around them.
        traceless = [f for f in inside if f.root != self.top and not os.path.isdir(f.real)]
        found = [f for f in inside if (f.root == self.top or os.path.isdir(f.real)) and self._is_other(f)]
        former = [(f.repository, f.remote, f.root_commit) for f in found if self.top in (f.root, f.real)]
        if not former:
            return found
        linked = (f for f in known if f.repository == self.checkout.common_dir and f not in inside)
        return found + traceless + [f for f in linked if (f.repository, f.remote, f.root_commit) in former]

    def _is_nested_checkout(self, folder: Folder) -> bool:
        root = folder.root
        return bool(root and root != self.top and within(root, self.top) and _has_git(root))

    def _was_cleared(self, folder: Folder) -> bool:
        root = folder.root or folder.real
        return not _has_git(root) and not _has_older_files(root, self._sighting(root)[0])

    def _is_other(self, folder: Folder) -> bool:
        assert self.checkout
        if self.remote and self.remote == folder.remote:
            return False
        root = folder.root or folder.real
        seen, inode = self._sighting(root)
        is_new = self.born > seen
        is_new_clone = is_new and origins.is_clone(self.checkout)
        if not (folder.root or folder.remote):
            return origins.is_clone(self.checkout) and self._was_plain_and_is_gone(folder)
        if root != self.top and within(self.top, root):  # a plain folder in a repository further up
            return origins.is_clone(self.checkout) and self.born > self._last_session(folder)
        rivals = is_hosted(self.remote) and is_hosted(folder.remote)
        if rivals and is_new_clone:
            return True  # even with the same first commit, as a private fork or a template's copy has
        if self.is_as_last_seen(root) or self._has_commit(folder):
            return rivals and bool(folder.root_commit) and self.root_commit not in (None, folder.root_commit)
        if root == self.top and not is_new:  # it was moved here, or restored
            return self._has_commit(folder) is False or (rivals and inode is not None)
        # A new history for the same files, as after `rm -rf .git; git init`, is the same project.
        return is_new_clone or not _has_older_files(root, seen)

    def _was_plain_and_is_gone(self, folder: Folder) -> bool:
        seen, inode = self._sighting(folder.real)
        if inode is None and self._ran_in_git(folder):
            return False  # it was gone when it was seen, and may have been this repository
        if inode not in (None, origins.inode(folder.real)):
            return True
        return self.born > seen and not _has_older_files(folder.real, seen)

    def _has_commit(self, folder: Folder) -> bool | None:
        if not (self.checkout and (commit := folder.root_commit)):
            return None
        if commit not in self._has:
            self._has[commit] = origins.has_commit(self.checkout, commit)
        return self._has[commit]

    def _sighting(self, root: str) -> tuple[float, str | None]:
        return self.db.row("SELECT time, inode FROM sightings WHERE path = ?", root) or (0.0, None)

    def _ran_in_git(self, folder: Folder) -> bool:
        return bool(self.db.value("SELECT 1 FROM sessions WHERE cwd = ? AND branch NOT NULL", folder.path))

    def _last_session(self, folder: Folder) -> float:
        return self.db.value("SELECT max(ended) FROM sessions WHERE cwd = ?", folder.path) or 0.0


def _has_git(root: str) -> bool:
    return os.path.lexists(os.path.join(root, ".git"))


def _has_older_files(folder: str, moment: float) -> bool:
    """Unlike the time of a file's content, that of its inode cannot be carried over by a copy."""
    try:
        with os.scandir(folder) as entries:
            return any(e.name != ".git" and e.stat(follow_symlinks=False).st_ctime < moment for e in entries)
    except OSError:
        return False
