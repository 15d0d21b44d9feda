"""What the files round a session tell: its folder, and whether a person was at the keyboard."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256

from holdover.agents.values import mapping
from holdover.lazy import pattern

_SEARCHED_FILES = 10
_SEARCHED_BYTES = 2**18
# The start of a path in JSON text. Where it ends is not known, as it may hold spaces.
_PATH = pattern(r'(?:(?<=\\n)|(?<![\w/.:~\\]))(?=((?:/|[A-Za-z]:\\\\)(?:[^"\\\n]|\\\\){1,300}))')
_BREAK = pattern(r"[/\\\s'`,;:)]|\.(?!\w)|$")


def _text(*steps: str, most: int = 2**26) -> str:
    path = os.path.join(*steps)
    try:
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(most)
    except OSError:
        pass
    return ""


def _own_folder(path: str) -> str | None:
    """`tmp/<project>`, if the session lies in one."""
    before, chats, _ = path.rpartition(f"{os.sep}chats{os.sep}")
    return before if chats else None


def cwd(path: str, digest: str) -> str | None:
    """Older releases record only `digest`, the SHA-256 of the folder, so likely ones are tried on it."""
    project = _own_folder(path)
    if project is None:
        return _matching(digest, _mentioned(path))
    if named := _text(project, ".project_root", most=2**13).strip():
        return named
    top = os.path.dirname(os.path.dirname(project))
    projects = mapping(mapping(_text(top, "projects.json")).get("projects"))
    for folder, slug in projects.items():
        if slug == os.path.basename(project):
            return folder
    known = [*projects, *mapping(_text(top, "trustedFolders.json")), os.path.dirname(top)]
    directory = os.path.dirname(path)
    return (
        _matching(digest, known)
        or _matching(digest, _mentioned(path))
        or _from_neighbours(digest, directory, os.stat(directory).st_mtime_ns)
    )


@lru_cache(maxsize=64)
def _from_neighbours(digest: str, directory: str, _changed: int) -> str | None:
    names = sorted(os.listdir(directory))[-_SEARCHED_FILES:]
    return _matching(digest, (path for name in names for path in _mentioned(os.path.join(directory, name))))


def _mentioned(path: str) -> Iterator[str]:
    for escaped in dict.fromkeys(_PATH.findall(_text(path, most=_SEARCHED_BYTES))):
        text = escaped.replace("\\\\", "\\")
        yield from (text[: end.start()] for end in _BREAK.finditer(text, 1))


def _matching(digest: str, folders: Iterable[str]) -> str | None:
    found = (folder for folder in folders if sha256(folder.encode(errors="replace")).hexdigest() == digest)
    return next(found, None) if digest else None


def is_headless(path: str, session: str, first_prompt: str) -> bool:
    """Only the interactive CLI writes `logs.json`. The text is looked for too, as `/clear` changes the id."""
    project = _own_folder(path)
    if not first_prompt or project is None or not os.path.exists(os.path.join(project, ".project_root")):
        return False
    log = _text(project, "logs.json")
    return session not in log and json.dumps(first_prompt, ensure_ascii=False) not in log
