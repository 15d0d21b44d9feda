"""Where a checkout came from: when it was made, whether by a clone, and what its history holds."""

from __future__ import annotations

import os
from collections.abc import Collection

from holdover.system import repo
from holdover.system.deadline import Deadline
from holdover.system.git import LOG, Git
from holdover.system.repo import Checkout


def born(checkout: Checkout) -> float:
    """Not every system keeps a file's birth, but some of what git makes at first is seldom touched again."""
    times = []
    for name in ("HEAD", "config", "description", "hooks", "commondir", "objects/info", "refs/tags"):
        try:
            times.append(os.stat(os.path.join(checkout.git_dir, name)).st_mtime)
        except OSError:
            continue
    return min(times, default=0.0)


def inode(path: str) -> str | None:
    """As text, since it may not fit SQLite's integers."""
    try:
        return str(os.stat(path).st_ino)
    except OSError:
        return None


def is_clone(checkout: Checkout) -> bool:
    """Where the reflog's start has expired, a clone is known by its note of the remote's own HEAD."""
    with Deadline(repo.SETTINGS_SECONDS) as deadline:
        git = Git(checkout.root, deadline)
        moves = git.read(*LOG, "--walk-reflogs", "--format=%gs", "HEAD", "--") or ""
        first = moves.rstrip("\0").rpartition("\0")[2]
        if first.startswith(("clone: ", "commit (initial)", "initial pull")):
            return first.startswith("clone: ")
        return git.read("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") is not None


def has_commit(checkout: Checkout, commit: str) -> bool | None:
    """None if git cannot say. One that was amended or orphaned is still in the repository."""
    if not repo.is_hash(commit):
        return None
    return _lists_any(checkout, "--ignore-missing", "--no-walk", commit, "--")


def ever_had(checkout: Checkout, paths: Collection[str]) -> bool | None:
    """Whether one of these files, named from the root, is there or on any branch's history. None likewise."""
    if any(os.path.lexists(os.path.join(checkout.root, path)) for path in paths):
        return True
    return _lists_any(checkout, "--all", "--max-count=1", "--", *paths)


def _lists_any(checkout: Checkout, *arguments: str) -> bool | None:
    with Deadline(repo.HISTORY_SECONDS) as deadline:
        git = Git(checkout.root, deadline)
        output = git.read("rev-list", *arguments)
        if output:
            return True
        return False if output is not None and repo.has_whole_history(git) else None
