"""Which tasks edited a file: in any checkout of its project, and under any name that it has had."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass

from holdover.digest.model import Digest
from holdover.find.project import BESIDE, HERE, Project
from holdover.history import tasks
from holdover.history.tasks import Task
from holdover.lazy import pattern
from holdover.store import folders, sessions
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer
from holdover.system.paths import real, within

_WORKTREE = pattern(r"worktrees?[/\\][^/\\]+$")  # where agents make them, and soon remove them


@dataclass
class Touch:
    """One task's edits of the file. `at` and `time` are those of the last."""

    task: Task
    digest: Digest
    path: str
    at: int
    time: float
    count: int
    is_reverted: bool

    @property
    def stored(self) -> Stored:
        return self.task.stored

    @property
    def is_in_its_folder(self) -> bool:
        """Else the session's commits may be another repository's."""
        return within(self.path, self.digest.claims.cwd or "")


class Finder:
    """A file's `name` is its path from the project's root, with forward slashes."""

    def __init__(self, db: Database, viewer: Viewer, project: Project) -> None:
        self.db = db
        self.viewer = viewer
        self.project = project
        self._roots = {project.root, *project.worktrees, *project.moved.values()}
        for folder in (folders.get(db, path) for path in project.folders(HERE, BESIDE)):
            if folder and (not folder.root or folder.root == project.root):
                below = len(folder.real) - len(project.root)  # a link may lead to the project
                if within(folder.real, project.root) and folder.path.endswith(
                    folder.real[len(project.root) :]
                ):
                    self._roots.add(folder.path[: len(folder.path) - below])
            elif folder and folder.root and not self._is_nested(folder):
                self._roots.add(folder.root)

    def _is_nested(self, folder: folders.Folder) -> bool:
        """A submodule or a vendored repository, whose files have the same names by chance."""
        checkout = self.project.checkout
        is_worktree = checkout and folder.repository == checkout.common_dir
        return within(folder.root or "", self.project.root) and not is_worktree

    def sessions(self, names: dict[str, float]) -> Iterator[list[Touch]]:
        """Each session's touches, the latest session first. `names` says until when each was the file's."""
        for stored in sessions.naming_file(
            self.db, self.viewer, self.project.folders(), self.project.root, names
        ):
            if touches := self.in_session(stored, names):
                yield touches

    def in_session(self, stored: Stored, names: dict[str, float]) -> list[Touch]:
        digest = sessions.digest(self.db, stored)
        edited = [
            (edit, until)
            for edit in digest.claims.edits
            for name, until in names.items()
            if self._is(edit.path, name)
        ]
        every = tasks.of_session(self.db, stored) if edited else []
        found = []
        for last, until in edited:
            for place, task in enumerate(every):
                made = [(edit.at, edit.time) for edit in task.edits if edit.text == last.path]
                is_its_time = task.lead.time <= last.time and all(
                    later.lead.time > last.time for later in every[place + 1 : place + 2]
                )
                if is_its_time and not made:  # by a command, such as `sed -i`
                    made = [(last.at, last.time)]
                if made := [(at, time) for at, time in made if time <= until]:
                    found.append(Touch(task, digest, last.path, *made[-1], len(made), last.reverted))
        return sorted(found, key=lambda touch: touch.time)

    def is_in_this_checkout(self, touch: Touch, name: str) -> bool:
        """Not in another worktree or clone, whose uncommitted lines are its own."""
        root = touch.path[: -len(name) - 1]
        return real(root) == self.project.root or root in self.project.moved.values()

    def whole_names(self, ending: str) -> list[str]:
        """The names of the edited files that end so, for someone who has typed only `cart.py`."""
        found: dict[str, None] = {}
        project = self.project
        for stored in sessions.naming_file(self.db, self.viewer, project.folders(), project.root, [ending]):
            for edit in sessions.digest(self.db, stored).claims.edits:
                path = edit.path.replace("\\", "/")
                if path.endswith(f"/{ending}") and within(edit.path, project.root):
                    found[path[len(project.root) + 1 :]] = None
        return list(found)

    def _is(self, path: str, name: str) -> bool:
        if not path.replace("\\", "/").endswith(f"/{name}"):
            return False
        root = path[: -len(name) - 1]
        if any(within(root, each) and within(each, root) for each in self._roots):
            return True
        return bool(_WORKTREE.search(root)) and within(root, self.project.root) and not os.path.isdir(root)
