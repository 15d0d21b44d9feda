"""Runs the checks under one deadline, and puts what they find in order."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import field, replace
from functools import cached_property

from holdover.brief.checks import commits, files, history, runs, services, urls
from holdover.brief.checks.commits import Fates
from holdover.brief.checks.context import SLACK, CheckContext, clean, is_aside, touched
from holdover.brief.checks.tree import Tree, Unanswered
from holdover.digest.claims import Claims
from holdover.light import light_dataclass
from holdover.model import Check, CheckKind, File
from holdover.system import repo
from holdover.system.deadline import Deadline
from holdover.system.paths import foreign, real, within


@light_dataclass
class Findings:
    """None always means unknown, or that the question does not arise."""

    checks: list[Check] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    here: bool = False
    root: str | None = None
    branch: str | None = None
    uncommitted: list[str] | None = None
    unpushed: int | None = None
    commits_since: int | None = None
    operation: str | None = None
    stale_runs: list[str] = field(default_factory=list)
    verified: bool | None = None
    missing: str | None = None  # the step that brings another machine's work here
    # What became of the session's own work:
    tracked: bool = False  # some of its edits are in a repository
    pushed: bool | None = None  # its commits were all found, and on a remote branch
    push_unknown: bool = False  # or this clone keeps no record of what was pushed
    lost_commits: list[str] = field(default_factory=list)  # on no branch, or not found
    left_branch: bool = False  # a commit is on another branch than the one that is checked out
    reverted: list[str] = field(
        default_factory=list
    )  # commits that a later one undid, with no other work to follow
    undone: list[str] = field(default_factory=list)  # edits that are neither in the files nor in a commit
    stashed: bool = False  # and git's stash has some of them
    in_jj: list[str] = field(default_factory=list)  # edits that only a jj change has, not the files
    gone: list[str] = field(default_factory=list)  # edited files that something else has deleted
    altered: list[str] = field(default_factory=list)  # or has, or may have, changed
    unclaimed: list[str] = field(
        default_factory=list
    )  # uncommitted files that changed while it ran, but by no edit of its own
    scripted: bool = False  # outside a repository: its commands changed files, or may have
    partial: bool = False  # some of this could not be told


def inspect(
    claims: Claims, *, probe: bool = False, verify: Sequence[str] | None = None, deadline: float = 0.8
) -> Findings:
    """Check a session's claims, within `deadline` seconds. Never raises.

    `probe` requests the session's URLs, and `verify` is a command to run in the project's folder.
    Each has a longer limit of its own.
    """
    found = Findings(files=[File(edit.path, "unknown") for edit in claims.edits])
    cwd = claims.cwd or ""
    found.here = os.path.isabs(cwd) and not foreign(cwd) and os.path.isdir(cwd)
    if found.here:
        with Deadline(deadline) as limit:
            found.checks = _attempt("cwd", lambda: Inspection(claims, found, limit).run())
    else:
        detail = "the session's folder is not on this machine" if cwd else "the session recorded no folder"
        found.checks = [
            Check("cwd", clean(cwd, len(cwd)), "unknown", f"{detail}, so nothing in it was checked")
        ]
    if claims.urls and (probe or found.here):
        found.checks += _attempt("url", lambda: _urls(claims, probe))
    if verify and found.here:
        verified = _attempt("tests", lambda: _verify(claims, found, verify))
        found.checks = verified + [c for c in found.checks if c.kind != "tests" or found.verified is None]
    if found.here:
        found.checks.append(Check("cwd", clean(cwd, len(cwd)), "holds", "the folder exists"))
    found.checks.sort(key=lambda check: check.verdict != "changed")
    return found


class Inspection:
    """The checks on a folder that exists. Each step fills in its part of the findings."""

    def __init__(self, claims: Claims, found: Findings, deadline: Deadline) -> None:
        checkout = repo.locate(claims.cwd or "")
        self.found = found
        self.context = CheckContext(claims, checkout.root if checkout else real(claims.cwd or ""), deadline)
        self.edited = [files.Edited(edit, self.context) for edit in claims.edits]
        main = files.work_tree(checkout, self.context) if checkout else None
        self.trees = files.assign(self.edited, main, self.context)
        # A session that was started above its repositories is checked in the first that it edited.
        self.tree = self.trees[0] if self.trees else None
        if not main and (self.tree or checkout):
            self.context.claims = replace(claims, branch=None)
        self.inside = [file for file in self.edited if file.tree or within(file.path, self.context.folder)]
        self.own: set[str] = set()
        self.lost = False
        self.switched = False
        found.root = self.tree.root if self.tree else None

    def run(self) -> list[Check]:
        claims, tree = self.context.claims, self.tree
        for each in self.trees:
            each.start_status()
        # Git works in the background from here on, so what needs no git goes first.
        artifacts = _attempt("artifact", self.artifacts) if claims.artifacts else []
        services = _attempt("process", self.services) if claims.services else []
        if tree and claims.commits:
            with suppress(Unanswered):  # the check of the commits will meet the same, and say so
                commits.start(tree)
        branch, own, since = self.git(self.branch), self.git(self.own_commits), self.git(self.commits_since)
        operation = self.git(self.operation)
        edited = _attempt("git" if tree else "cwd", self.files)
        uncommitted = self.git(self.uncommitted)
        last_runs = _attempt("tests", self.runs)
        failed = any(check.subject in ("repository", "git") for check in (*own, *edited, *uncommitted))
        self.found.partial = failed or self.context.partial
        if self.found.operation in ("rebase", "bisect"):
            branch, since = [], []  # HEAD is wherever the operation has got to
        moved = [check for check in branch if check.verdict == "changed"]
        gone = [check for check in edited if check.verdict != "holds"]
        checks = [*operation, *moved, *since, *gone, *last_runs, *services, *own, *uncommitted, *artifacts]
        checks += branch + edited
        return [check for index, check in enumerate(checks) if check not in checks[:index]]

    def git(self, step: Callable[[Tree], list[Check]]) -> list[Check]:
        tree = self.tree
        if tree:
            return _attempt("git", lambda: step(tree))
        claims = self.context.claims
        if claims.branch not in (None, "", "HEAD"):
            return [Check("git", "repository", "changed", "the folder is not a git repository now")]
        if claims.commits:
            return [Check("git", "repository", "unknown", "commits not checked: the folder is no repository")]
        return []

    def branch(self, tree: Tree) -> list[Check]:
        now = self.found.branch = tree.branch()
        then = history.former_branch(tree, now)
        if then and not tree.moves_after and any(t.branch() == then for t in self.trees[1:]):
            then = None  # the branch of another work tree, where the session committed
        self.switched = then is not None
        return [history.branch(tree, now, then)]

    def own_commits(self, tree: Tree) -> list[Check]:
        if not self.context.claims.commits:
            self.found.unpushed = 0 if tree.settings.remotes() else None
            return []
        rest, checks, every = self.context.claims.commits, [], []
        for other in self.trees[1:]:
            # A linked worktree's branch is one of this repository's.
            if rest and not (other.checkout.common_dir == tree.checkout.common_dir and other.branch()):
                every.append(fates := Fates(other, rest, beside=True))
                rest, where = fates.rest, self.context.names([other.root])
                checks += [replace(check, detail=f"in {where}: {check.detail}") for check in fates.checks()]
        every.append(fates := Fates(tree, rest))
        self.own, self.lost, found = fates.own, fates.lost, self.found
        counts = [each.unpushed for each in every if each.own]
        found.unpushed = sum(filter(None, counts)) or fates.unpushed
        found.lost_commits, found.left_branch = fates.missing, fates.lost and not fates.missing
        found.reverted = [name for each in every for name in each.reverted]
        found.push_unknown = any(each.push_unknown for each in every) and not found.unpushed
        found.pushed = None if found.push_unknown else set(counts) == {0} and not fates.missing
        return fates.checks() + checks

    def commits_since(self, tree: Tree) -> list[Check]:
        self.found.commits_since, check = history.commits_since(tree, self.own, self.switched)
        return [check] if check and (self.found.commits_since or not self.lost) else []

    def operation(self, tree: Tree) -> list[Check]:
        check = history.operation(tree)
        for other in self.trees[1:]:
            if not check and (check := history.operation(other)):
                check.detail = f"in {self.context.names([other.root])}: {check.detail}"
        self.found.operation = check.subject if check else None
        return [check] if check else []

    def files(self) -> list[Check]:
        for tree in self.trees:
            files.compare(self.edited, tree)
            try:
                files.find_sparse(self.edited, tree)
                files.find_withdrawn(self.edited, tree)
                files.find_in_jj(self.edited, tree)
            except Unanswered:
                self.context.partial = True
        self._sort_edits()
        if not self.trees and not self.edited and self.context.claims.last_command:
            self.found.scripted = self._written_in_session()
        self.found.files = [File(file.edit.path, file.now) for file in self.edited]
        return files.checks(self.edited, self.context, "git" if self.tree else "cwd")

    def _written_in_session(self) -> bool:
        try:
            times = self._other_files().values()
        except Unanswered:
            return True
        return any(self.context.claims.started <= time <= self.context.cutoff for time in times)

    def _other_files(self) -> dict[str, float]:
        """Outside a repository: when each file that the session did not edit was written."""
        edited = {file.path for file in self.edited}
        return {path: time for path, time in files.file_times(self.context).items() if path not in edited}

    def _sort_edits(self) -> None:
        found = self.found
        found.tracked = any(file.tree for file in self.edited)
        undone = [file for file in self.inside if file.outcome in ("undone", "withdrawn")]
        gone = [
            file
            for file in self.edited
            if file.outcome == "deleted"
            and (file in self.inside or not is_aside(file.path, self.context.folder))
        ]
        found.undone = [file.edit.path for file in undone]
        found.gone = [file.edit.path for file in gone]
        found.in_jj = [file.edit.path for file in self.inside if file.outcome in ("in jj", "left in jj")]
        with suppress(Unanswered):
            found.stashed = files.stashed(undone + gone)
        found.altered = [
            file.edit.path for file in self.inside if file.verdict != "holds" and file.outcome != "unseen"
        ]
        self.context.partial |= any(file.outcome == "unseen" for file in self.inside)

    @cached_property
    def submodules(self) -> list[Tree] | None:
        """Those in which the session edited nothing. None if git cannot tell what has changed in them."""
        try:
            found = files.submodules(self.trees)
            for tree in found:
                tree.status()
        except Unanswered:
            return None
        return found

    def uncommitted(self, tree: Tree) -> list[Check]:
        tree.status()
        own = files.uncommitted(self.edited)
        self.found.uncommitted = [file.edit.path for file in own]
        then: list[str] = []
        since: list[str] = []
        unsure: list[str] = []
        for each in self.trees + (self.submodules or []):
            earlier, later = files.others(self.edited, each)
            then, since = then + earlier, since + later
            unsure += files.unsure_after(self.context.cutoff, self.edited, each)
        roots, started = [each.root for each in self.trees], self.context.claims.started
        self.found.unclaimed = [path for path in then if path in roots or touched(path) >= started]
        then = [file.path for file in own if file.verdict == "holds"] + then
        checks = []
        if since:
            detail = f"uncommitted changes made since: {self.context.names(since)}"
            checks.append(Check("git", "uncommitted since", "changed", detail))
        if unsure:
            detail = f"written since, maybe with the same content: {self.context.names(unsure)}"
            checks.append(Check("git", "written since", "unknown", detail))
        if then:
            checks.append(Check("git", "uncommitted", "holds", f"uncommitted: {self.context.names(then)}"))
        return checks

    def runs(self) -> list[Check]:
        context = self.context
        if not context.claims.runs:
            return []
        inside = self.inside
        changed = [file.path for file in inside if file.verdict == "changed"]
        unseen = any(file.verdict == "unknown" for file in inside)
        later: dict[str, list[str]] = {run.kind: [] for run in context.claims.runs}
        try:
            times = {} if self.trees else self._other_files()
            changed += [path for path, time in times.items() if time > context.cutoff]
            for tree in self.trees:
                changed += files.committed_since(self.edited, tree) + files.others(self.edited, tree)[1]
            every = self.trees + (self.submodules or [])
            dirty = {tree.path(name) for tree in every for name in tree.status().dirty}
            for tree in self.submodules or []:
                changed += files.others(self.edited, tree)[1]
                if tree.root in dirty:  # it is at another commit than its parent has on record
                    changed += files.committed_since(self.edited, tree)
            first_run = min(run.time for run in context.claims.runs)
            unsure = any(files.unsure_after(first_run + SLACK, self.edited, tree) for tree in every)
            unseen = unseen or unsure or self.submodules is None
            for run in context.claims.runs:
                later[run.kind] += [path for path, time in times.items() if time > run.time + SLACK]
                for tree in self.trees:
                    later[run.kind] += files.changed_after(run.time, self.edited, tree)
                for tree in self.submodules or []:
                    later[run.kind] += files.written_after(run.time, self.edited, tree)
        except Unanswered:
            unseen = True
        changed = list(dict.fromkeys(changed))
        checks = []
        for run in context.claims.runs:
            swept = context.claims.swept > run.at
            edited = [f for f in inside if f.edit.at > run.at or (swept and f.outcome == "withdrawn")]
            also = list(dict.fromkeys(later[run.kind]))
            if edited or also or changed:
                self.found.stale_runs.append(run.kind)
            checks.append(runs.check(run, context, edited, also, changed, unseen))
        return checks

    def services(self) -> list[Check]:
        return services.checks(self.context)

    def artifacts(self) -> list[Check]:
        return files.artifacts(self.context)


def _urls(claims: Claims, probe: bool) -> list[Check]:
    return urls.checks(claims, probe)


def _verify(claims: Claims, found: Findings, command: Sequence[str]) -> list[Check]:
    from holdover.brief.checks.verify import verify  # late: spares the hook tempfile and shutil

    last = next((run for run in claims.runs if run.kind == "tests"), None)
    checkout = repo.locate(claims.cwd or "")
    found.verified, check = verify(command, checkout.root if checkout else claims.cwd or "", last)
    return [check]


def _attempt(kind: CheckKind, step: Callable[[], list[Check]]) -> list[Check]:
    """A step's checks. One that fails is unknown, and takes no other with it."""
    try:
        return step()
    except Unanswered as reason:
        return [Check("git", "repository", "unknown", f"repository not fully checked: {reason}")]
    except Exception as error:
        reason_text = clean(f"{type(error).__name__}: {error}", 80)
        return [Check(kind, kind, "unknown", f"the {kind} check failed ({reason_text})")]
