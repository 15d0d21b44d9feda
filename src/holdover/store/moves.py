"""Following a session that goes on in another folder, after a command such as `/cd` or a resume there."""

from __future__ import annotations

import os
from typing import Any

from holdover.model import Event
from holdover.system import repo
from holdover.system.paths import within
from holdover.system.text import printable


class Moves:
    """Follows one session's events in order. `folder` is where it last worked.

    `facts` are those that its last reading left. A shell's `cd` is no move: it happens within a turn.
    """

    def __init__(self, first: str | None, facts: dict[str, Any] | None = None) -> None:
        saved = (facts or {}).get("moves", {})
        self.first = first
        self.folder: str | None = saved.get("folder", first)
        self.left: list[list[Any]] = saved.get("left", [])  # the event that it left a folder at, and that one
        self._seen: str | None = saved.get("seen", first)  # the folder of the last event
        self._new: str | None = saved.get("new")  # one that it has moved to, and has edited nothing in yet

    def follow(self, event: Event, at: int, announced: str | None) -> bool:
        """Whether it moves with this event. `announced` is a folder that the agent says it has moved to."""
        if not event.cwd or event.data.get("sub"):
            return False
        before, self._seen = self._seen, event.cwd
        if announced:
            return self._arrive(announced, at, is_announced=True)
        if event.kind == "prompt" and event.cwd != before and not event.data.get("mid_turn"):
            return self._arrive(event.cwd, at, is_announced=False)
        if event.kind == "edit" and self._new and event.text:
            # It may have been resumed from any folder, only to go on with the old one's files.
            old = self.left[-1][1] if self.folder == self._new else self.folder
            if within(event.text, self._new):
                new, self._new = self._new, None
                return self._go(new, at)
            if within(event.text, old or "") and not within(self._new, old or ""):
                return self._go(old, at)
        return False

    def amended(self, facts: dict[str, Any]) -> dict[str, Any]:
        """The session's facts with its folder, and with all that it takes to go on."""
        dropped = ["moves", "cwd"] if "moves" in facts else []
        if self.folder != self.first:
            dropped += ["remote", "first_branch"]  # they were recorded in its first folder
            if self.folder and os.path.isdir(self.folder) and not repo.locate(self.folder):
                dropped.append("branch")
        facts = {name: value for name, value in facts.items() if name not in dropped}
        if self.left or self._seen != self.first:
            seen = self._seen and printable(self._seen)
            facts["moves"] = {"folder": self.folder, "left": self.left, "seen": seen, "new": self._new}
            facts["cwd"] = self.folder
        return facts

    def _arrive(self, folder: str, at: int, *, is_announced: bool) -> bool:
        folder = printable(folder)
        if not self.folder or not _is_another_place(self.folder, folder, is_announced=is_announced):
            return False
        self._new = folder
        return self._go(folder, at)

    def _go(self, folder: str | None, at: int) -> bool:
        if folder == self.folder:
            return False
        self.left.append([at, self.folder])
        self.folder = folder
        return True


def _is_another_place(old: str, new: str, *, is_announced: bool) -> bool:
    if old == new:
        return False
    was, now = repo.locate(old), repo.locate(new)
    if was and now and was.root == now.root:
        return False
    if within(new, old):
        return now is not None  # else it is a subfolder, or a worktree that is gone again
    if within(old, new):
        return is_announced or now is not None  # a resume from the home folder makes it no work of that
    return True
