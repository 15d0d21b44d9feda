"""One work tree, now and when the session ended. Each question starts git only when it is first asked."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from holdover.brief.checks.context import CheckContext, clean, relative
from holdover.light import light_dataclass
from holdover.system import reflog, repo
from holdover.system.deadline import Process
from holdover.system.git import LOG, Git, Settings
from holdover.system.paths import real, within
from holdover.system.reflog import Move, Reflog
from holdover.system.status import Status

_HEAD = (
    *(*LOG, "--max-count=1", "--format=%H %D"),
    *("--decorate=full", "--decorate-refs=HEAD", "--decorate-refs=refs/heads", "HEAD", "--"),
)

# More paths than this may not fit on a command line.
MAX_PATHS = 200


class Unanswered(Exception):
    """Git was late, or refused. The message says which."""


@light_dataclass
class Version:
    """A file as a commit left it."""

    time: int
    blob: str


class Tree:
    def __init__(self, checkout: repo.Checkout, context: CheckContext) -> None:
        self.checkout = checkout
        self.root = checkout.root
        self.context = context
        self.git = Git(checkout.root, context.deadline)
        self._status = Status(self.git)
        self._answers: dict[tuple[str, ...], Process] = {}

    def start_history(self) -> None:
        """Have git work on what nearly every check needs, while the caller does something else."""
        self.start(*reflog.command(reflog.FEW))
        self.start(*_HEAD)

    def start(self, *arguments: str) -> Process:
        if arguments not in self._answers:
            self._answers[arguments] = self.git.start(*arguments)
        return self._answers[arguments]

    def ask(self, *arguments: str) -> str:
        process = self.start(*arguments).wait()
        if process.status != 0:
            raise self._unanswered(process)
        return process.output

    def start_status(self) -> None:
        self._status.start()

    def status(self) -> Status:
        if failed := self._status.finish():
            raise self._unanswered(failed)
        return self._status

    @cached_property
    def settings(self) -> Settings:
        process = self._status.config.wait()
        if process.status not in (0, 1):
            raise self._unanswered(process)
        return Settings(process.output)

    def is_bare(self) -> bool:
        """Whether the folder only holds a bare repository, as a rule with its worktrees beside it."""
        with suppress(Unanswered):
            return self.settings.is_on("core.bare") and self.checkout.git_dir == self.checkout.common_dir
        return False

    def uses_jj(self) -> bool:
        return os.path.isdir(os.path.join(self.root, ".jj"))

    def submodules(self) -> list[repo.Checkout]:
        """Those that are checked out."""
        if not os.path.isfile(self.path(".gitmodules")):
            return []
        listed = Settings(self.ask("config", "-z", "--list", "--file=.gitmodules"))
        names = (listed.get(f"submodule.{name}.path") or "" for name in listed.names("submodule"))
        roots = [root for name in names if within(root := real(self.path(name)), self.root)]
        found = filter(None, map(repo.locate, roots))
        return [checkout for checkout in found if checkout.root in roots and checkout.root != self.root]

    @cached_property
    def reflog(self) -> Reflog:
        found = reflog.parse(self.ask(*reflog.command(reflog.FEW)))
        if found.falls_short_of(self.context.claims.started - 1):
            return reflog.parse(self.ask(*reflog.command(reflog.MANY)))
        return found

    @cached_property
    def moves_before(self) -> list[Move]:
        """Where HEAD was as the session started, and where it went until its end."""
        moves = self.reflog.since(self.context.claims.started - 1)
        last = max((i for i, move in enumerate(moves) if move.time <= self.context.cutoff), default=-1)
        return moves[: last + 1]

    @cached_property
    def moves_after(self) -> list[Move]:
        return self.reflog.since(self.context.claims.started - 1)[len(self.moves_before) :]

    def head(self) -> str | None:
        """The commit that is checked out; None on a branch with no commits."""
        return self.ask(*_HEAD).partition(" ")[0] or None

    def branch(self) -> str | None:
        """The branch that is checked out; None if HEAD is detached."""
        if not self.head():
            return self.ask("symbolic-ref", "HEAD").strip().removeprefix("refs/heads/")
        return self.ask(*_HEAD).rstrip("\0").partition("HEAD -> refs/heads/")[2].partition(", ")[0] or None

    def has_ref(self, name: str) -> bool:
        return bool(self.ask("rev-list", "--no-walk", "--ignore-missing", name, "--"))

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

    def last_commits(self, names: Sequence[str], *tips: str) -> dict[str, Version]:
        """The files that were committed during the session, each as it last was.

        `tips` are looked at besides the commit that was checked out at its end.
        """
        base = self.base()
        return self.versions(names, self.context.claims.started - 1, base, *tips) if base else {}

    def versions(self, names: Sequence[str], since: float, *tips: str) -> dict[str, Version]:
        """The latest version of each file that the history of `tips` has changed since a time."""
        raw = ("--raw", "--root", "--no-abbrev", "--no-renames", "--format=%ct")
        paths = names if len(names) <= MAX_PATHS else ()
        fields = iter(self.ask(*LOG, *raw, f"--max-age={int(since)}", *tips, "--", *paths).split("\0"))
        found: dict[str, Version] = {}
        time = 0
        for field in fields:
            if field.lstrip().startswith(":"):
                found.setdefault(next(fields), Version(time, blob=field.split()[3]))
            elif field.strip():
                time = int(field)
        return found

    def left_out(self, names: Sequence[str]) -> set[str]:
        """The files that a sparse checkout keeps off the disk."""
        if not self.settings.is_on("core.sparsecheckout"):
            return set()
        listed = self.ask("ls-files", "-z", "-t", "--", *(names if len(names) <= MAX_PATHS else ()))
        return {entry.removeprefix("S ") for entry in listed.split("\0") if entry.startswith("S ")}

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

    def _unanswered(self, process: Process) -> Unanswered:
        errors = process.errors
        if self.git.program is None:
            return Unanswered("git is not installed")
        if process.status is None:
            return Unanswered("git could not be run" if self.context.deadline.left() else "git took too long")
        if "dubious ownership" in errors or "unsafe repository" in errors:
            return Unanswered("the repository belongs to another user (git's safe.directory)")
        reason = errors.strip().rpartition("\n")[2].removeprefix("fatal: ")
        return Unanswered(f"git failed: {clean(reason) or process.status}")
