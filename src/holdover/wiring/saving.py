"""Writing one agent's files: all of them, or none."""

from __future__ import annotations

import glob
import os
from contextlib import suppress

from holdover.agents.setup.document import Document
from holdover.agents.setup.files import read
from holdover.errors import HoldoverError
from holdover.system.atomic import write_atomically


def check_writable(path: str) -> None:
    """Replacing a file needs no permission on the file, but one that was made read-only is meant to stay."""
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise HoldoverError(f"{path} is read-only; make it writable")


def save(documents: list[Document], keep: list[str]) -> None:
    """`keep` are the agent's own folders. Those below them go when they are emptied."""
    done: list[Document] = []
    try:
        for document in documents:
            if read(document.path) != document.original:
                raise HoldoverError(f"{document.path} was changed by another program just now; try again")
            _write(document.path, document.text, keep)
            done.append(document)
    except BaseException as error:
        for written in reversed(done):
            with suppress(OSError):
                _write(written.path, written.original, keep)
        if isinstance(error, OSError):
            raise HoldoverError(f"cannot write {documents[len(done)].path}: {error.strerror}") from error
        raise


def _write(path: str, text: str | None, keep: list[str]) -> None:
    if text is not None:
        owner = os.stat(path) if os.path.exists(path) else None
        write_atomically(path, text.encode(errors="surrogateescape"))
        if owner and hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(path, owner.st_uid, owner.st_gid)
        return
    os.unlink(path)
    folder, name = os.path.split(path)
    with suppress(OSError):
        if name.endswith(".py"):  # the agent compiled it
            cache = os.path.join(folder, "__pycache__")
            for compiled in glob.glob(f"{name[:-3]}.*.pyc", root_dir=cache):
                os.unlink(os.path.join(cache, compiled))
            os.rmdir(cache)
    with suppress(OSError):
        while folder not in keep and folder.startswith(tuple(keep)):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
