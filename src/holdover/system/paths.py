"""Comparing paths, including those that a transcript recorded on another operating system."""

from __future__ import annotations

import os
import sys
import unicodedata

_FORMER = " (former "


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies inside it, by whole components. Links are not resolved."""
    if not path or not folder:
        return False
    if sys.platform == "linux" and path[0] == folder[0] == "/":
        inner, top = f"{path}/", f"{folder}/"
        if not ("//" in inner or "//" in top or "/." in inner or "/." in top):  # nothing to normalise
            return inner.startswith(top)
    outer = _components(folder)
    return _components(path)[: len(outer)] == outer


def real(path: str) -> str:
    """`path` made absolute, with links resolved. A path that cannot exist here comes back as it is."""
    if not path or foreign(path):
        return path
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):
        return path


def real_folder(path: str) -> str:
    """`real`, and spelled as it is on the disk, so that one folder has one name however it was typed."""
    path = real(path)
    if sys.platform != "darwin" or not path.startswith("/"):  # Windows' `realpath` does that itself
        return path
    spelled = "/"
    for name in filter(None, path.split("/")):
        spelled = os.path.join(spelled, _name_on_disk(spelled, name))
    return spelled


def _name_on_disk(folder: str, name: str) -> str:
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return name
    return name if name in names else next((each for each in names if folded(each) == folded(name)), name)


def folded(path: str) -> str:
    """On macOS, letter case makes no other name, and nor does an accent that is stored apart."""
    return unicodedata.normalize("NFC", path).lower() if sys.platform == "darwin" else path


def former(folder: str, number: int) -> str:
    """The name under which a project is filed once another has taken its folder. No such folder exists."""
    return f"{folder}{_FORMER}{number})"


def former_root(path: str) -> str | None:
    """The `former` name that this path is, or lies in."""
    folder, mark, rest = path.rpartition(_FORMER)
    number, closed, below = rest.partition(")")
    is_former = mark and closed and number.isdecimal() and below[:1] in ("", "/", "\\")
    return f"{folder}{mark}{number})" if is_former else None


def original(path: str) -> str:
    """What a path was before its project got a `former` name."""
    root = former_root(path)
    return root.rpartition(_FORMER)[0] + path[len(root) :] if root else path


def foreign(path: str) -> bool:
    """Whether `path` is an absolute path of another operating system."""
    if sys.platform == "win32":
        return path.startswith("/") and not path.startswith("//")
    return _windows_style(path)


def _windows_style(path: str) -> bool:
    drive = path[:1].isascii() and path[:1].isalpha() and path[1:2] == ":" and path[2:3] in ("\\", "/", "")
    return drive or path.startswith("\\\\")


def _components(path: str) -> list[str]:
    """An anchor, then the names, in the form that the path's own file system compares."""
    if _windows_style(path) or (sys.platform == "win32" and not foreign(path)):
        path = path.lower().replace("\\", "/")
        if path.startswith("//?/"):
            path = "//" + path[8:] if path.startswith("//?/unc/") else path[4:]
        anchor = "//" if path.startswith("//") else path[:2] if path[1:2] == ":" else ""
    else:
        path = folded(path)
        anchor = "/" if path.startswith("/") else ""
    names = [anchor]
    for name in path[len(anchor) :].split("/"):
        if name == ".." and len(names) > 1 and names[-1] != "..":
            names.pop()
        elif name not in ("", ".") and not (name == ".." and anchor):
            names.append(name)
    return names
