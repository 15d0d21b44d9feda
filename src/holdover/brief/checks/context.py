"""What all the checks share: the project's folder, the moment the session ended, and terse wording."""

from __future__ import annotations

import os
from collections.abc import Sequence

from holdover.digest.claims import Claims
from holdover.digest.scratch import is_scratch
from holdover.system.deadline import Deadline
from holdover.system.paths import foreign, real, within
from holdover.system.repo import Checkout

# A formatter may finish just after the last event, and some file systems round times to two seconds.
SLACK = 2.0
NAMED = 3


class CheckContext:
    def __init__(self, claims: Claims, folder: str, deadline: Deadline) -> None:
        self.claims = claims
        self.folder = folder
        self.deadline = deadline
        self.cutoff = claims.ended + SLACK  # whatever happened up to here is the session's own doing
        self.partial = False  # some of the session's work could not be checked
        self._real_folders: dict[str, str] = {}

    def real(self, path: str) -> str:
        """As `paths.real`, but each folder is resolved once."""
        if foreign(path) or os.path.islink(path):
            return real(path)
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = real(folder)
        return os.path.join(self._real_folders[folder], name)

    def names(self, paths: Sequence[str]) -> str:
        """The first few of some real paths, relative to the project."""
        names = [self._name(path) for path in paths[:NAMED]]
        while names[1:] and sum(map(len, names)) > 70:
            names.pop()
        return few(names, len(paths))

    def _name(self, path: str) -> str:
        home = os.path.expanduser("~")
        if within(path, self.folder):
            path = relative(path, self.folder) or "."
        elif len(home) > 1 and within(path, home):
            path = "~/" + relative(path, home)
        path = clean(path, len(path))
        return path if len(path) <= 60 else "…" + path[-59:]


def relative(path: str, folder: str) -> str:
    """`path`, which lies in `folder`, as git would name it."""
    return path[len(folder) :].replace(os.sep, "/").lstrip("/")


def modified(path: str) -> float | None:
    """When a file was last written; None if it is gone. Raises OSError if that cannot be seen."""
    try:
        return os.lstat(path).st_mtime
    except (FileNotFoundError, NotADirectoryError):
        return None


def touched(path: str) -> float:
    """When a file was written or removed; 0 if that cannot be seen. A removal shows in its folder's time."""
    try:
        while (time := modified(path)) is None and path != os.path.dirname(path):
            path = os.path.dirname(path)
    except OSError:
        return 0
    return time or 0


def is_work(checkout: Checkout, main: Checkout | None, folder: str) -> bool:
    """Whether edits in a checkout are the session's work, and not its notes, settings or experiments."""
    root = checkout.root
    if main and checkout.common_dir == main.common_dir:
        return True
    if within(real(os.path.expanduser("~")), root):
        return False
    return within(root, folder) or not is_aside(root, folder)


def is_aside(path: str, folder: str) -> bool:
    """Whether a path outside the session's folder is a hidden or a temporary one."""
    return "/." in path.replace(os.sep, "/") or is_scratch(path, folder)


def clean(text: str, limit: int = 60) -> str:
    """One short line, without control characters."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " if c.isspace() else "" for c in text)
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    # Whole words only: half a secret would get past the redaction that follows.
    return text[:limit].rpartition(" ")[0] + "…"


def few(names: Sequence[str], total: int | None = None) -> str:
    more = (total or len(names)) - len(names[:NAMED])
    return ", ".join(names[:NAMED]) + (f" and {more} more" if more else "")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
