"""The files that the session edited or produced, and what else has changed in its folder."""

from __future__ import annotations

import os

from holdover.brief.checks.context import SLACK, CheckContext, count, is_work, modified, touched
from holdover.brief.checks.tree import Tree, Unanswered, Version
from holdover.digest.claims import Edit
from holdover.model import Check, CheckKind, FileState, Verdict
from holdover.system import repo
from holdover.system.paths import foreign, real, within

MAX_TREES = 5
MAX_SUBMODULES = 20

# What can be found about a file, the most important first: its state, the verdict, and the words.
OUTCOMES: dict[str, tuple[FileState, Verdict, str]] = {
    "deleted": ("deleted", "changed", "edited by the session, now gone: {}"),
    "undone": ("changed", "changed", "the session's uncommitted edits are no longer in {}"),
    "in jj": ("changed", "changed", "jj has kept the session's edits, but they are no longer in {}"),
    "restored": ("changed", "changed", "removed by the session, now back: {}"),
    "differs": ("changed", "changed", "changed since: {}"),
    "written": ("changed", "changed", "changed since, going by file times: {}"),
    "untold": ("unknown", "unknown", "written since, maybe with the same content: {}"),
    "unseen": ("unknown", "unknown", "could not be checked: {}"),
    "withdrawn": ("unchanged", "holds", "the session itself undid its edits to {}"),
    "left in jj": ("unchanged", "holds", "the session left its edits to {} in another jj change"),
    "sparse": ("unchanged", "holds", "committed, and now outside the sparse checkout: {}"),
    "same": ("unchanged", "holds", ""),
    "removed": ("deleted", "holds", ""),
}

MOST_ENTRIES = 5000
GENERATED = ("node_modules", "__pycache__", "venv")


class Edited:
    """One edited file. `outcome` starts as what its time says, and git may then know better."""

    def __init__(self, edit: Edit, context: CheckContext) -> None:
        self.edit = edit
        self.path = context.real(edit.path)
        self.tree: Tree | None = None
        self.time: float | None = None
        self.outcome = "unseen"
        if foreign(self.path) or not context.deadline.left():
            return
        try:
            self.time = modified(self.path)
        except (OSError, ValueError):
            return
        if self.time is None:
            # A command that removes a file ends after that, so the session's end needs no slack.
            claims = context.claims
            by_command = (
                edit.at < claims.last_command and edit.time - SLACK <= touched(self.path) <= claims.ended
            )
            self.outcome = "removed" if edit.removed or by_command else "deleted"
        elif self.time <= context.cutoff:
            self.outcome = "same"
        else:
            self.outcome = "restored" if edit.removed else "written"

    @property
    def now(self) -> FileState:
        if self.time is None and self.outcome in ("withdrawn", "in jj", "left in jj"):
            return "deleted"
        return OUTCOMES[self.outcome][0]

    @property
    def verdict(self) -> Verdict:
        return OUTCOMES[self.outcome][1]

    def is_in(self, versions: dict[str, Version]) -> bool:
        """Whether the file was committed after the session's last edit of it."""
        version = versions.get(self.tree.name(self.path)) if self.tree else None
        return version is not None and version.time >= int(self.edit.time)


def work_tree(checkout: repo.Checkout, context: CheckContext) -> Tree | None:
    tree = Tree(checkout, context)
    tree.start_history()
    return None if tree.is_bare() else tree


def submodules(trees: list[Tree]) -> list[Tree]:
    """The submodules that are not among `trees`. Each needs a status of its own, with its own filters off."""
    every = list(trees)
    for tree in every:  # it grows, and so takes in the nested ones
        for checkout in tree.submodules():
            if len(every) - len(trees) >= MAX_SUBMODULES:
                raise Unanswered("there are too many submodules")
            if all(checkout.root != known.root for known in every):
                every.append(Tree(checkout, tree.context))
    for tree in every:
        tree.start_status()
    return every[len(trees) :]


def assign(files: list[Edited], main: Tree | None, context: CheckContext) -> list[Tree]:
    """Give each file the work tree that tracks it. Returns `main`, then submodules and other checkouts."""
    trees, ours = ([main], main.checkout) if main else ([], None)
    owners: dict[str, Tree | None] = {tree.root: tree for tree in trees}

    def owner(folder: str) -> Tree | None:
        if folder not in owners:
            parent = os.path.dirname(folder)
            if parent == folder or os.path.basename(folder) == ".git":
                owners[folder] = None
            elif not os.path.lexists(os.path.join(folder, ".git")):
                owners[folder] = owner(parent)
            elif (found := repo.locate(folder)) and is_work(found, ours, context.folder):
                context.partial |= len(trees) >= MAX_TREES
                owners[folder] = work_tree(found, context) if len(trees) < MAX_TREES else None
                trees.extend(filter(None, [owners[folder]]))
            else:
                owners[folder] = None
        return owners[folder]

    for file in files:
        file.tree = owner(os.path.dirname(file.path))
    return trees


def compare(files: list[Edited], tree: Tree) -> None:
    """Ask git about the files whose time has moved."""
    written = {
        file: tree.name(file.path) for file in files if file.tree is tree and file.outcome == "written"
    }
    if not written:
        return
    try:
        status, differences = tree.status(), tree.differences()
        names = list(written.values())
        commits = tree.last_commits(names)
        for file, name in written.items():
            clean = name not in status.dirty
            if name in status.unsure:
                file.outcome = "untold"
            elif file.is_in(commits):  # the session's last version is in git
                same = name not in differences if clean else tree.holds_blob(name, commits[name].blob)
                file.outcome = "same" if same else "differs"
            elif clean and name not in differences and name in tree.tracked(names):
                file.outcome = "same" if file.edit.reverted else "undone"
            elif tree.rewritten_at(file.time or 0):
                file.outcome = "untold"
    except Unanswered:
        if not tree.context.deadline.left():
            for file in written:
                file.outcome = "unseen" if file.outcome == "written" else file.outcome


def find_withdrawn(files: list[Edited], tree: Tree) -> None:
    """Mark the edits that the session left neither in the work tree nor in a commit.

    Git is asked only about a file that a command may have swept away, or that was written once more
    with no commit to follow.
    """
    committed = max((move.time for move in tree.moves_before if move.is_commit), default=0)
    doubtful = {}
    for file in files:
        edit = file.edit
        if file.tree is not tree or file.outcome not in ("same", "removed") or edit.removed:
            continue
        rewritten = committed < int(edit.time) and (file.time or 0) > edit.time + SLACK
        if edit.reverted or rewritten or edit.at < tree.context.claims.swept:
            doubtful[file] = tree.name(file.path)
    if not doubtful:
        return
    status = tree.status()
    doubtful = {f: name for f, name in doubtful.items() if name not in status.dirty | status.unsure}
    commits = tree.last_commits(list(doubtful.values()), "--branches", "--remotes") if doubtful else {}
    absent = {f: name for f, name in doubtful.items() if not f.is_in(commits)}
    tracked = tree.tracked(list(absent.values())) if absent else []
    for file, name in absent.items():
        if file.time is None or name in tracked:
            file.outcome = "withdrawn"


def find_sparse(files: list[Edited], tree: Tree) -> None:
    """Mark the files that are gone only because a sparse checkout leaves them out."""
    gone = {file: tree.name(file.path) for file in files if file.tree is tree and file.outcome == "deleted"}
    left_out = tree.left_out(list(gone.values())) if gone else set()
    for file, name in gone.items():
        if name in left_out and file.is_in(tree.last_commits(list(gone.values()))):
            file.outcome = "differs" if name in tree.differences() else "sparse"


def find_in_jj(files: list[Edited], tree: Tree) -> None:
    """Mark the edits that look lost, but that jj put in a commit of its own before it took them away."""
    lost = [f for f in files if f.tree is tree and f.outcome in ("undone", "deleted", "withdrawn")]
    if not lost or not tree.uses_jj():
        return
    names = [tree.name(file.path) for file in lost]
    since = min(file.edit.time for file in lost)
    kept = tree.versions(names, since, "--diff-filter=d", "--glob=refs/jj/keep", "--not", "HEAD")
    for file in lost:
        if file.is_in(kept):
            file.outcome = "left in jj" if file.outcome == "withdrawn" else "in jj"


def stashed(files: list[Edited]) -> bool:
    return any(file.tree and file.tree.reflog.stashed_at(touched(file.path)) for file in files)


def uncommitted(files: list[Edited]) -> list[Edited]:
    found = []
    for file in files:
        if file.tree and (file.time is not None or file.outcome == "removed"):
            status, name = file.tree.status(), file.tree.name(file.path)
            if name in status.dirty or (name in status.unsure and file.outcome == "same"):
                found.append(file)
            elif os.path.isdir(file.path) and any(other.startswith(f"{name}/") for other in status.dirty):
                found.append(file)  # `git mv` made the folder
    return found


def others(files: list[Edited], tree: Tree) -> tuple[list[str], list[str]]:
    """The uncommitted files that the session is not known to have edited: from then, and from since."""
    edited = {tree.name(file.path) for file in files if file.tree is tree}
    then: list[str] = []
    since: list[str] = []
    for name in sorted(tree.status().dirty - edited):
        path = tree.path(name)
        (since if _later(path, tree) else then).append(path)
    return then, since


def unsure_after(time: float, files: list[Edited], tree: Tree) -> list[str]:
    """Other files that were written after `time`, and that only a filter such as LFS could compare."""
    edited = {tree.name(file.path) for file in files if file.tree is tree}
    return [path for name in sorted(tree.status().unsure - edited) if touched(path := tree.path(name)) > time]


def committed_since(files: list[Edited], tree: Tree) -> list[str]:
    """Other files that commits have changed. Committing what the session left changes no file."""
    edited = {tree.name(file.path) for file in files if file.tree is tree}
    return [path for name in sorted(tree.differences() - edited) if _later(path := tree.path(name), tree)]


def changed_after(time: float, files: list[Edited], tree: Tree) -> list[str]:
    """What changed between `time` and the session's end by no edit: by git, a script or a formatter."""
    moved = [path for name in sorted(tree.moved_after(time)) if touched(path := tree.path(name)) > time]
    return moved + written_after(time, files, tree)


def written_after(time: float, files: list[Edited], tree: Tree) -> list[str]:
    """The other uncommitted files that were written between `time` and the session's end."""
    # A file that is gone has only its folder's time, which says too little.
    return [path for path in others(files, tree)[0] if (modified(path) or 0) > time + SLACK]


def checks(files: list[Edited], context: CheckContext, kind: CheckKind) -> list[Check]:
    found = []
    for outcome, (_, verdict, words) in OUTCOMES.items():
        paths = list(dict.fromkeys(file.path for file in files if file.outcome == outcome))
        if paths and words:
            found.append(Check(kind, context.names(paths), verdict, words.format(context.names(paths))))
    if files and not found:
        detail = f"{count(len(files), 'edited file')} as the session left {'them' if files[1:] else 'it'}"
        found.append(Check(kind, "edited files", "holds", detail))
    return found


def _later(path: str, tree: Tree) -> bool:
    """Whether a file was written or removed after the session."""
    if not tree.context.deadline.left():
        raise Unanswered("too many files have changed")
    return touched(path) > tree.context.cutoff


def file_times(context: CheckContext) -> dict[str, float]:
    """Outside a repository: when each file was written, less the hidden and generated ones."""
    if within(real(os.path.expanduser("~")), context.folder):
        raise Unanswered("the home folder is no project")
    times: dict[str, float] = {}
    pending, seen = [context.folder], 0
    try:
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    seen += 1
                    if seen > MOST_ENTRIES or not context.deadline.left():
                        raise Unanswered("the folder has too many files")
                    if entry.name.startswith(".") or entry.name in GENERATED:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        times[entry.path] = entry.stat(follow_symlinks=False).st_mtime
    except OSError as error:
        raise Unanswered("the folder cannot be read") from error
    return dict(sorted(times.items()))


def artifacts(context: CheckContext) -> list[Check]:
    """Screenshots, reports and other files that the session produced."""
    groups: dict[tuple[Verdict, str], dict[str, int]] = {}
    for mention in reversed(context.claims.artifacts):
        path = context.real(mention.value)
        groups.setdefault(_artifact_state(path, context), {}).setdefault(path, mention.at)
    found = []
    for (verdict, words), group in groups.items():
        paths = list(group)
        cited = "" if paths[1:] else f" (#{group[paths[0]]})"
        found.append(Check("artifact", paths[0], verdict, f"{words}: {context.names(paths)}{cited}"))
    return found


def _artifact_state(path: str, context: CheckContext) -> tuple[Verdict, str]:
    if not foreign(path) and context.deadline.left():
        try:
            time = modified(path)
        except (OSError, ValueError):
            pass
        else:
            if time is None:
                return "changed", "no longer on disk"
            return (
                ("holds", "still on disk")
                if time <= context.cutoff
                else ("changed", "on disk, but rewritten since")
            )
    return "unknown", "could not be checked"
