"""Checking a session from another machine, or from a removed worktree. Only its commits may be here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from holdover.brief.checks import Findings, inspect
from holdover.brief.checks.context import CheckContext, modified
from holdover.brief.checks.tree import Tree, Unanswered
from holdover.digest.claims import Claims
from holdover.digest.model import Digest
from holdover.model import Check, File
from holdover.system import repo
from holdover.system.deadline import Deadline
from holdover.system.paths import within


def findings(
    digest: Digest, there: str, *, probe: bool, verify: Sequence[str] | None, deadline: float
) -> Findings:
    """`there` names the machine."""
    found, absent = _inspect(digest.claims, probe, verify, deadline)
    if not found.root:
        return found
    for file in found.files:
        file.now = "changed" if file.path in absent else "unknown"
    loose = [path for path in absent if path in digest.uncommitted]
    committed = [path for path in absent if path not in loose]
    unsure = [path for path in digest.uncommitted if path not in absent and within(path, found.root)]
    told = []
    context = CheckContext(digest.claims, found.root, Deadline(0))
    for paths, words in (
        (loose, f"uncommitted edits on {there} are not here"),
        (committed, f"edits committed on {there} are not here"),
        (unsure, f"uncommitted edits on {there} may not be here"),
    ):
        if names := context.names(paths):
            told.append(Check("git", names, "unknown" if paths is unsure else "changed", f"{words}: {names}"))
    found.checks = sorted(told + found.checks, key=lambda check: check.verdict != "changed")
    if absent:
        found.missing = (
            f"Get the work from {there}: this checkout lacks its edits to {context.names(absent)}."
        )
    return found


def of_removed_worktree(
    digest: Digest, *, probe: bool, verify: Sequence[str] | None, deadline: float
) -> Findings:
    """What it left uncommitted went with it, unless those files have changed in this checkout since."""
    found, absent = _inspect(replace(digest.claims, branch=None), probe, verify, deadline)
    found.checks = [check for check in found.checks if check.subject != found.branch]
    found.uncommitted, found.left_branch = [], False
    found.undone = [path for path in digest.uncommitted if path in absent]
    found.altered = [path for path in digest.uncommitted if path not in absent]
    return found


def _inspect(
    claims: Claims, probe: bool, verify: Sequence[str] | None, deadline: float
) -> tuple[Findings, list[str]]:
    """The checks that need no more than the repository, and the edited files that it lacks."""
    shared = replace(claims, edits=[], runs=[], services=[], artifacts=[], urls=claims.urls * probe)
    found = inspect(shared, probe=probe, verify=verify, deadline=deadline / 2)
    found.files = [File(edit.path, "unknown") for edit in claims.edits]
    found.uncommitted, found.unpushed, found.unclaimed = None, found.unpushed or None, []
    checkout = repo.locate(found.root) if found.root else None
    if not (checkout and claims.edits):
        return found, []
    with Deadline(deadline / 2) as limit:
        try:
            return found, _absent(Tree(checkout, CheckContext(claims, checkout.root, limit)))
        except (Unanswered, OSError, ValueError):
            return replace(found, partial=True), []


def _absent(tree: Tree) -> list[str]:
    """The edited files that nothing here has changed since: neither a commit nor a hand."""
    edits = {tree.name(edit.path): edit for edit in tree.context.claims.edits if within(edit.path, tree.root)}
    if not edits:
        return []
    tree.start_status()
    committed = tree.versions(list(edits), min(edit.time for edit in edits.values()), "HEAD")
    clean = set(tree.tracked(list(edits))) - tree.status().dirty
    absent = []
    for name, edit in edits.items():
        written = modified(edit.path)
        by_hand = edit.removed if written is None else written >= edit.time and name not in clean
        by_commit = name in committed and committed[name].time >= int(edit.time)
        if not by_commit and not by_hand:
            absent.append(edit.path)
    return absent
