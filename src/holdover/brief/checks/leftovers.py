"""Which edits are still uncommitted, for many sessions at once: one `git status` for each work tree."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from holdover.brief.checks.context import SLACK, is_work, modified, relative, touched
from holdover.brief.checks.inspection import Findings
from holdover.digest.claims import Claims
from holdover.system import reflog, repo
from holdover.system.deadline import Deadline
from holdover.system.git import Git, Settings
from holdover.system.paths import foreign, real
from holdover.system.reflog import Reflog
from holdover.system.repo import Checkout
from holdover.system.status import Status

SECONDS = 1.0  # for one work tree


class Leftovers:
    """Lives for one answer. `seconds` is for git in all; what it has not told by then is unknown."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._checkouts: dict[str, Checkout | None] = {}
        self._dirty: dict[str, set[str] | None] = {}
        self._reflogs: dict[str, Reflog | None] = {}

    def findings(self, claims: Claims) -> Findings:
        """Only `here`, `root`, `uncommitted` and the edits that are stashed are filled in."""
        cwd = claims.cwd or ""
        if not os.path.isabs(cwd) or foreign(cwd):
            return Findings()
        if not os.path.isdir(cwd):
            # Deleted, edits and all. If its parent is missing too, it may be on a disk that is not mounted.
            parent = os.path.dirname(cwd)
            deleted = os.path.isdir(parent) and parent != os.path.dirname(parent)
            return Findings(uncommitted=[] if deleted else None)
        main = self._checkout(cwd)
        top, cutoff = main.root if main else real(cwd), claims.ended + SLACK
        found = Findings(here=True, root=main.root if main else None)
        left = []
        for edit in claims.edits:
            folder, name = os.path.split(edit.path)
            checkout = self._checkout(folder)
            if checkout is None or not is_work(checkout, main, top):
                continue
            found.root = found.root or checkout.root
            dirty, log = self._dirty_in(checkout), self._reflog_of(checkout)
            if dirty is None or log is None:
                return found
            path = os.path.join(real(folder), name)
            if relative(path, checkout.root) in dirty:
                if _is_own(path, log, cutoff):
                    left.append(edit.path)
            elif _is_stashed(path, log, edit.time):
                found.undone.append(edit.path)
        return replace(found, uncommitted=left, stashed=bool(found.undone))

    def _checkout(self, folder: str) -> Checkout | None:
        if folder not in self._checkouts:
            parent = os.path.dirname(folder)
            removed = parent != folder and not foreign(folder) and not os.path.isdir(folder)
            self._checkouts[folder] = self._checkout(parent) if removed else repo.locate(folder)
        return self._checkouts[folder]

    def _dirty_in(self, checkout: Checkout) -> set[str] | None:
        if checkout.root not in self._dirty:
            with self._git(checkout) as git:
                status = Status(git)
                dirty = None if status.finish() else status.dirty | status.unsure
            if dirty is None and Settings(status.config.output).is_on("core.bare"):
                dirty = set() if checkout.git_dir == checkout.common_dir else None  # it has no work tree
            self._dirty[checkout.root] = dirty
        return self._dirty[checkout.root]

    def _reflog_of(self, checkout: Checkout) -> Reflog | None:
        if checkout.root not in self._reflogs:
            with self._git(checkout) as git:
                output = git.read(*reflog.command(reflog.MANY))
            self._reflogs[checkout.root] = None if output is None else reflog.parse(output)
        return self._reflogs[checkout.root]

    @contextmanager
    def _git(self, checkout: Checkout) -> Iterator[Git]:
        began = time.monotonic()
        with Deadline(min(self._seconds, SECONDS)) as deadline:
            yield Git(checkout.root, deadline)
        self._seconds -= time.monotonic() - began


def _is_stashed(path: str, log: Reflog, edited: float) -> bool:
    """A stash wrote the file last, and no commit has followed the edit."""
    if (written := touched(path)) < edited or not log.stashed_at(written):
        return False
    moves = log.since(edited)
    return not any(move.time >= int(edited) and move.is_commit for move in moves)


def _is_own(path: str, log: Reflog, cutoff: float) -> bool:
    """A file that was written again, with a commit in between, holds somebody else's changes."""
    try:
        written = modified(path)
    except OSError:
        return True
    if written is None or written <= cutoff:
        return touched(path) <= cutoff
    moves = log.since(cutoff)
    return not any(cutoff < move.time <= written and move.is_commit for move in moves)
