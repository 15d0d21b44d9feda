"""The files that the session edited, and what else has changed in the work tree."""

from __future__ import annotations

import os

from holdover.brief.live.scene import count, modified
from holdover.brief.live.tree import Tree, Unanswered
from holdover.model import Check
from holdover.system import repo
from holdover.system.paths import foreign, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.brief.live.scene import Scene
    from holdover.digest.claims import Edit
    from holdover.model import CheckKind, FileState, Verdict

MAX_NESTED = 4

# What can be found about a file, the most important first: its state, the verdict, and the words.
OUTCOMES: dict[str, tuple[FileState, Verdict, str]] = {
    "deleted": ("deleted", "changed", "edited by the session, now gone: {}"),
    "undone": ("changed", "changed", "the session's uncommitted edits are no longer in {}"),
    "restored": ("changed", "changed", "removed by the session, now back: {}"),
    "differs": ("changed", "changed", "changed since: {}"),
    "written": ("changed", "changed", "changed since, going by file times: {}"),
    "untold": ("unknown", "unknown", "written since, maybe with the same content: {}"),
    "unseen": ("unknown", "unknown", "could not be checked: {}"),
    "same": ("unchanged", "holds", ""),
    "removed": ("deleted", "holds", ""),
}


class Edited:
    """One edited file. `outcome` starts as what its time says, and git may then know better."""

    def __init__(self, edit: Edit, scene: Scene) -> None:
        self.edit = edit
        self.path = scene.real(edit.path)
        self.tree: Tree | None = None
        self.time: float | None = None
        self.outcome = "unseen"
        if foreign(self.path) or not scene.children.left():
            return
        try:
            self.time = modified(self.path)
        except (OSError, ValueError):
            return
        if self.time is None:
            self.outcome = "removed" if edit.removed else "deleted"
        elif self.time <= scene.cutoff:
            self.outcome = "same"
        else:
            self.outcome = "restored" if edit.removed else "written"

    @property
    def now(self) -> FileState:
        return OUTCOMES[self.outcome][0]

    @property
    def verdict(self) -> Verdict:
        return OUTCOMES[self.outcome][1]


def assign(files: list[Edited], main: Tree) -> list[Tree]:
    """Give each file the work tree that tracks it. Returns `main`, then any submodules and the like."""
    trees = [main]
    owners: dict[str, Tree | None] = {main.root: main}

    def owner(folder: str) -> Tree | None:
        if folder not in owners:
            parent = os.path.dirname(folder)
            if parent == folder or os.path.basename(folder) == ".git":
                owners[folder] = None
            elif not (os.path.lexists(os.path.join(folder, ".git")) and within(folder, main.root)):
                owners[folder] = owner(parent)
            elif len(trees) <= MAX_NESTED and (checkout := repo.locate(folder)):
                trees.append(Tree(checkout, main.scene))
                owners[folder] = trees[-1]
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
            time, blob = commits.get(name, (0, ""))
            clean = name not in status.dirty
            if name in status.unsure:
                file.outcome = "untold"
            elif blob and time >= int(file.edit.time):  # the session's last version is in git
                same = name not in differences if clean else tree.holds_blob(name, blob)
                file.outcome = "same" if same else "differs"
            elif clean and name not in differences and name in tree.tracked(names):
                file.outcome = "undone"
            elif tree.rewritten_at(file.time or 0):
                file.outcome = "untold"
    except Unanswered:
        if not tree.scene.children.left():
            for file in written:
                file.outcome = "unseen" if file.outcome == "written" else file.outcome


def uncommitted(files: list[Edited]) -> list[Edited]:
    found = []
    for file in files:
        if file.tree and file.time is not None:
            status, name = file.tree.status(), file.tree.name(file.path)
            if name in status.dirty or (name in status.unsure and file.outcome == "same"):
                found.append(file)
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


def committed_since(files: list[Edited], tree: Tree) -> list[str]:
    """Other files that commits have changed. Committing what the session left changes no file."""
    edited = {tree.name(file.path) for file in files if file.tree is tree}
    return [path for name in sorted(tree.differences() - edited) if _later(path := tree.path(name), tree)]


def checks(files: list[Edited], scene: Scene, kind: CheckKind) -> list[Check]:
    found = []
    for outcome, (_, verdict, words) in OUTCOMES.items():
        paths = list(dict.fromkeys(file.path for file in files if file.outcome == outcome))
        if paths and words:
            found.append(Check(kind, scene.names(paths), verdict, words.format(scene.names(paths))))
    if files and not found:
        detail = f"{count(len(files), 'edited file')} as the session left {'them' if files[1:] else 'it'}"
        found.append(Check(kind, "edited files", "holds", detail))
    return found


def _later(path: str, tree: Tree) -> bool:
    """Whether a file was written or removed after the session. A removal shows in its folder's time."""
    if not tree.scene.children.left():
        raise Unanswered("too many files have changed")
    try:
        while (time := modified(path)) is None and path != os.path.dirname(path):
            path = os.path.dirname(path)
    except OSError:
        return False
    return (time or 0) > tree.scene.cutoff
