"""The branch, an operation in progress, and the commits made since the session."""

from __future__ import annotations

import os
from collections.abc import Collection

from holdover.brief.checks.context import clean, count, modified
from holdover.brief.checks.tree import Tree, Unanswered
from holdover.model import Check
from holdover.system.git import LOG

# No git command tells scripts what is in progress, so this looks for the files that git's own prompt looks
# for. A rebase comes first: it leaves the marks of a cherry-pick or a merge on its way.
MARKS = (
    # The file, the operation, and a ref that must exist too. Refs need not be files.
    ("rebase-merge", "rebase", None),
    ("rebase-apply/applying", "git am", None),
    ("rebase-apply", "rebase", None),
    ("MERGE_HEAD", "merge", None),
    ("MERGE_MSG", "cherry-pick", "CHERRY_PICK_HEAD"),
    ("MERGE_MSG", "revert", "REVERT_HEAD"),
    ("sequencer/todo", "cherry-pick", None),
    ("BISECT_LOG", "bisect", None),
)


def _lists_reverts(todo: str) -> bool:
    if not os.path.isfile(todo):
        return False
    with open(todo, "rb") as file:
        return file.readline().startswith(b"revert")


def operation(tree: Tree) -> Check | None:
    """A merge, rebase or the like that is in progress. Its name is the check's subject."""
    for mark, name, ref in MARKS:
        path = os.path.join(tree.checkout.git_dir, mark)
        if (time := modified(path)) is None or (ref and not tree.has_ref(ref)):
            continue
        subject = "revert" if mark == "sequencer/todo" and _lists_reverts(path) else name
        try:
            conflicts = sorted(tree.status().conflicts)
        except Unanswered:
            conflicts = []
        detail = f"a {subject} is in progress"
        if conflicts:
            detail += f", with conflicts in {tree.context.names([tree.path(name) for name in conflicts])}"
        return Check("git", subject, "changed" if time > tree.context.cutoff else "holds", detail)
    return None


def former_branch(tree: Tree, now: str | None) -> str | None:
    """The branch that the session ended on, if that is known and is not the one of now."""
    claims = tree.context.claims
    if now is None and tree.moves_before and tree.moves_before[-1].is_by_jj:
        return None  # jj keeps HEAD detached
    # Some agents record the branch only as the session starts, and some not at all.
    during = [
        s[1] for m in tree.moves_before if int(claims.started) <= m.time <= claims.ended and (s := m.switch())
    ]
    after = [s[0] for m in tree.moves_after if tree.moves_before and (s := m.switch())]
    recorded = claims.branch if claims.branch != "HEAD" else None
    if during and not after and (now is None or now == during[-1]):
        return None
    then = after[0] if after and (during or not recorded) else recorded
    return then if then != now else None


def branch(tree: Tree, now: str | None, then: str | None) -> Check:
    head = tree.head()
    subject = clean(then or now or "HEAD", 200)
    where = f"on {clean(now, 200)}" if now else f"detached at {(head or '')[:7]}"
    where += "" if head else " (no commits yet)"
    if then is None:
        return Check("git", subject, "holds", f"still {where}")
    if (then, now) in [move.rename() for move in tree.moves_after]:
        return Check("git", subject, "changed", f"now {where}, renamed from {subject}")
    if then == tree.base():
        return Check("git", subject, "changed", f"now {where}; the session was detached at {then[:7]}")
    exists = tree.start("show-ref", "--verify", "--quiet", f"refs/heads/{then}").wait().status
    gone = ", which is gone" if exists == 1 else ""
    return Check("git", subject, "changed", f"now {where}; the session was on {subject}{gone}")


def commits_since(tree: Tree, own: Collection[str], switched: bool) -> tuple[int, Check | None]:
    """How many commits HEAD has gained, other than the session's `own`."""
    base, head = tree.base(), tree.head()
    if head in (base, None):
        return 0, None
    # A pull brings older commits too, but another branch's old commits are no news.
    recent = [f"--max-age={int(tree.context.cutoff) + 1}"] if switched else []
    output = tree.ask(*LOG, "--format=%H %s", *recent, "HEAD", *([f"^{base}"] if base else []), "--")
    gained = [line.partition(" ") for line in output.split("\0") if line]
    new = [(sha, subject) for sha, _, subject in gained if sha not in own]
    if new:
        last = f'{new[0][0][:7]} "{clean(new[0][1])}"'
        detail = f"{count(len(new), 'commit')} since, " + (f"the last {last}" if new[1:] else last)
        return len(new), Check("git", "commits since", "changed", detail)
    if base and head and not gained and not switched:
        return 0, Check(
            "git", "commits since", "changed", f"HEAD was moved back from {base[:7]} to {head[:7]}"
        )
    return 0, None
