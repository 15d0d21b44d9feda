"""Which edits are still uncommitted, for many sessions at once: one `git status` for each work tree."""

from __future__ import annotations

import os
import time

from holdover.brief.live.findings import Findings
from holdover.brief.live.scene import SLACK, modified, relative
from holdover.system import reflog, repo
from holdover.system.children import Children
from holdover.system.git import Git
from holdover.system.paths import foreign, real, within
from holdover.system.status import Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.digest.claims import Claims
    from holdover.system.repo import Checkout

SECONDS = 1.0  # for one work tree


class Leftovers:
    """Lives for one answer. `seconds` is for git in all; what it has not told by then is unknown."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._checkouts: dict[str, Checkout | None] = {}
        self._dirty: dict[str, set[str] | None] = {}

    def findings(self, claims: Claims) -> Findings:
        """Only `here`, `root` and `uncommitted` are filled in."""
        cwd = claims.cwd or ""
        if not os.path.isabs(cwd) or foreign(cwd):
            return Findings()
        if not os.path.isdir(cwd):
            # Deleted, edits and all. If its parent is missing too, it may be on a disk that is not mounted.
            parent = os.path.dirname(cwd)
            deleted = os.path.isdir(parent) and parent != os.path.dirname(parent)
            return Findings(uncommitted=[] if deleted else None)
        main = self._checkout(cwd)
        if main is None:
            return Findings(here=True, uncommitted=[])
        left = []
        for edit in claims.edits:
            folder, name = os.path.split(edit.path)
            checkout = self._checkout(folder)
            if checkout is None or not within(checkout.root, main.root):
                continue
            if (dirty := self._dirty_in(checkout)) is None:
                return Findings(here=True, root=main.root)
            path = os.path.join(real(folder), name)
            if relative(path, checkout.root) in dirty and _is_own(path, checkout, claims.ended + SLACK):
                left.append(edit.path)
        return Findings(here=True, root=main.root, uncommitted=left)

    def _checkout(self, folder: str) -> Checkout | None:
        if folder not in self._checkouts:
            self._checkouts[folder] = repo.locate(folder)
        return self._checkouts[folder]

    def _dirty_in(self, checkout: Checkout) -> set[str] | None:
        if checkout.root not in self._dirty:
            began = time.monotonic()
            with Children(min(self._seconds, SECONDS)) as children:
                status = Status(Git(checkout.root, children))
                self._dirty[checkout.root] = None if status.finish() else status.dirty | status.unsure
            self._seconds -= time.monotonic() - began
        return self._dirty[checkout.root]


def _is_own(path: str, checkout: Checkout, cutoff: float) -> bool:
    """A file that was written again, with a commit in between, holds somebody else's changes."""
    try:
        written = modified(path)
    except OSError:
        return True
    if written is None or written <= cutoff:
        return written is not None
    moves = reflog.since(checkout, cutoff)
    return not any(cutoff < move.time <= written and move.action.startswith("commit") for move in moves)
