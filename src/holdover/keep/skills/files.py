"""The copies of a skill on disk, and where they go."""

from __future__ import annotations

import hashlib
import os

from holdover.agents import skill_folders
from holdover.agents.base import Env
from holdover.errors import HoldoverError
from holdover.keep.skills.document import MAX_BYTES
from holdover.system import repo
from holdover.system.atomic import write_atomically
from holdover.system.paths import real

# The folder hides itself from git, whatever the repository's own rules say. Agents that honour .gitignore
# while they look for skills also read .ignore, which git does not.
HIDING = {".gitignore": b"*\n", ".ignore": b"!SKILL.md\n"}


def read(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES)
    except OSError as error:
        raise HoldoverError(f"cannot read {path}: {error.strerror}") from error


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_edited(path: str, written: str) -> bool:
    content = read(path)
    return content is not None and digest(content) != written


def write(path: str, text: str, *, hidden: bool = False) -> str:
    """Returns the digest of what was written."""
    try:
        for name, content in HIDING.items() if hidden else ():
            if not os.path.lexists(beside := os.path.join(os.path.dirname(path), name)):
                write_atomically(beside, content)
        write_atomically(path, text.encode())
    except OSError as error:
        raise HoldoverError(f"cannot write {path}: {error.strerror}") from error
    return digest(text.encode())


def remove(path: str) -> None:
    """The folder goes too, unless someone has put other files in it."""
    folder = os.path.dirname(path)
    try:
        if os.path.lexists(path):
            os.unlink(path)
        if os.path.isdir(folder) and not os.path.islink(folder) and is_vacant(folder):
            for name in os.listdir(folder):
                os.unlink(os.path.join(folder, name))
            os.rmdir(folder)
    except OSError as error:
        raise HoldoverError(f"cannot remove {path}: {error.strerror}") from error


def is_vacant(folder: str) -> bool:
    if not os.path.lexists(folder):
        return True
    return os.path.isdir(folder) and all(
        name in HIDING and read(os.path.join(folder, name)) == HIDING[name] for name in os.listdir(folder)
    )


def destinations(env: Env, project: str | None, *, asked: bool = True) -> list[str]:
    """The folders in which the agents on this machine look for a skill of this project, or a global one."""
    checkout = repo.locate(project) if project else None
    roots = repo.worktrees(checkout) if checkout and checkout.root == project else [project or ""]
    found: list[str] = []
    for agent in skill_folders.present(env):
        if project is None:
            found += skill_folders.folders(agent, env)
        for root in filter(os.path.isdir, roots):
            found += skill_folders.project_folders(agent, env, root)
    return list(dict.fromkeys(real(f) for f in found if asked or not skill_folders.wants_approval(f, env)))
