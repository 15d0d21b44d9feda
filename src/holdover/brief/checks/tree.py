"""One work tree, now and when the session ended. Each question starts git only when it is first asked."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import pairwise

from holdover.brief.checks.context import CheckContext, clean, relative
from holdover.system import reflog, repo
from holdover.system.children import Child
from holdover.system.git import Git
from holdover.system.status import Status

LOG = ("log", "-z", "--no-color", "--no-follow", "--no-ext-diff", "--no-textconv", "--ignore-missing")

# More paths than this may not fit on a command line.
MAX_PATHS = 200


class Unanswered(Exception):
    """Git was late, or refused. The message says which."""


class Tree:
    def __init__(self, checkout: repo.Checkout, context: CheckContext) -> None:
        self.checkout = checkout
        self.root = checkout.root
        self.context = context
        self.git = Git(checkout.root, context.children)
        self._status = Status(self.git)
        self._answers: dict[tuple[str, ...], Child] = {}
        moves = reflog.since(checkout, context.claims.started - 1)
        last = max((i for i, move in enumerate(moves) if move.time <= context.cutoff), default=-1)
        self.moves_before, self.moves_after = moves[: last + 1], moves[last + 1 :]

    def start(self, *arguments: str) -> Child:
        if arguments not in self._answers:
            self._answers[arguments] = self.git.start(*arguments)
        return self._answers[arguments]

    def ask(self, *arguments: str) -> str:
        child = self.start(*arguments).wait()
        if child.status != 0:
            raise self._unanswered(child)
        return child.output.decode("utf-8", "surrogateescape")

    def start_status(self) -> None:
        self._status.start()

    def status(self) -> Status:
        if failed := self._status.finish():
            raise self._unanswered(failed)
        return self._status

    def head(self) -> str | None:
        """The commit that is checked out; None on a branch with no commits."""
        return (
            repo.loose_head(self.checkout)
            or self.ask("rev-list", "-1", "--ignore-missing", "HEAD", "--").strip()
            or None
        )

    def base(self) -> str | None:
        """The commit that was checked out when the session ended: by the reflog, or else by dates."""
        if self.moves_before:
            return self.moves_before[-1].commit
        until = f"--min-age={int(self.context.cutoff)}"
        return (
            self.ask("rev-list", "-1", "--first-parent", "--ignore-missing", until, "HEAD", "--").strip()
            or None
        )

    def differences(self) -> set[str]:
        """The files that differ between the commit of then and the commit of now."""
        return self._between(self.base(), self.head())

    def moved_after(self, time: float) -> set[str]:
        """The files that the session changed after `time` by a revert, a pull, a checkout or the like."""
        for before, move in pairwise(self.moves_before):
            if move.time > time and not move.is_commit and move.commit != before.commit:
                return self._between(before.commit, self.base())
        return set()

    def _between(self, base: str | None, head: str | None) -> set[str]:
        if base == head:
            return set()
        if base and head:
            names = self.ask("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head, "--")
        else:
            names = self.ask("ls-tree", "-r", "-z", "--name-only", base or head or "")
        return set(names.split("\0")) - {""}

    def last_commits(self, names: Sequence[str], *tips: str) -> dict[str, tuple[int, str]]:
        """For the files that were committed during the session: when that last was, and as which blob.

        `tips` are looked at besides the commit that was checked out at its end.
        """
        base = self.base()
        if base is None:
            return {}
        since = f"--max-age={int(self.context.claims.started) - 1}"
        raw = ("--raw", "--root", "--no-abbrev", "--no-renames", "--format=%ct")
        paths = names if len(names) <= MAX_PATHS else ()
        fields = iter(self.ask(*LOG, *raw, since, base, *tips, "--", *paths).split("\0"))
        found: dict[str, tuple[int, str]] = {}
        time = 0
        for field in fields:
            if field.lstrip().startswith(":"):
                found.setdefault(next(fields), (time, field.split()[3]))
            elif field.strip():
                time = int(field)
        return found

    def tracked(self, names: Sequence[str]) -> list[str]:
        """Git lists neither ignored files nor unmodified ones as dirty. This tells them apart."""
        return self.ask("ls-files", "-z", "--", *(names if len(names) <= MAX_PATHS else ())).split("\0")

    def holds_blob(self, name: str, blob: str) -> bool:
        """Whether a file's bytes are those of a blob."""
        return self.ask("hash-object", "--no-filters", "--", name).strip() == blob

    def rewritten_at(self, time: float) -> bool:
        """Whether git was writing files at `time`: in a checkout, a clone, a pull or the like."""
        return any(abs(m.time - time) <= 2 and not m.is_commit for m in self.moves_after)

    def name(self, path: str) -> str:
        return relative(path, self.root)

    def path(self, name: str) -> str:
        return os.path.join(self.root, *name.rstrip("/").split("/"))

    def _unanswered(self, child: Child) -> Unanswered:
        errors = child.errors.decode("utf-8", "replace")
        if self.git.program is None:
            return Unanswered("git is not installed")
        if child.status is None:
            return Unanswered("git could not be run" if self.context.children.left() else "git took too long")
        if "dubious ownership" in errors or "unsafe repository" in errors:
            return Unanswered("the repository belongs to another user (git's safe.directory)")
        reason = errors.strip().rpartition("\n")[2].removeprefix("fatal: ")
        return Unanswered(f"git failed: {clean(reason) or child.status}")
