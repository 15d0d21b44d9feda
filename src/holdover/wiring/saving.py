"""Writing one agent's files, all of them or none, and what it takes to undo that exactly."""

from __future__ import annotations

import glob
import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher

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


class Receipts:
    """What undoing our changes would get wrong: whether `"hooks": {}` or an empty file was there, say.

    For such a file, a receipt holds the few characters that turn the undone text back into the original. It
    is used only if the user has changed nothing else since.
    """

    def __init__(self, data: str) -> None:
        self.folder = os.path.join(data, "receipts")

    def keep(self, path: str, undone: str | None, original: str | None) -> None:
        if undone == original or original is None:
            self.discard(path)
            return
        old, new = _tokens(undone), _tokens(original)
        # Comparing is quadratic, and a file of state can be megabytes long.
        head = _common(old, new)
        tail = _common(old[head:][::-1], new[head:][::-1])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        patch = [
            (head + start, head + end, "".join(new[first:last]))
            for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]
        write_atomically(self._file(path), json.dumps([_hash(undone), patch]).encode())

    def restore(self, path: str, undone: str | None) -> str | None:
        try:
            with open(self._file(path), "rb") as file:
                proof, patch = json.load(file)
            tokens = _tokens(undone)
            for start, end, text in reversed(patch):
                tokens[start:end] = [text]
            return "".join(tokens) if proof == _hash(undone) else undone
        except (OSError, ValueError, TypeError):
            return undone

    def discard(self, path: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(self._file(path))

    def keep_users_rules(self, path: str, rules: Sequence[str]) -> None:
        """Which of our permission rules the user had written in this file before we added the rest."""
        write_atomically(self._rules_file(path), json.dumps(list(rules)).encode())

    def users_rules(self, path: str) -> list[str] | None:
        """None if that is not on record."""
        try:
            with open(self._rules_file(path), "rb") as file:
                return [str(rule) for rule in json.load(file)]
        except (OSError, ValueError, TypeError):
            return None

    def discard_users_rules(self, path: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(self._rules_file(path))

    def _rules_file(self, path: str) -> str:
        return os.path.join(self.folder, f"{_hash(path)[:16]}-rules.json")

    def _file(self, path: str) -> str:
        return os.path.join(self.folder, f"{_hash(path)[:16]}.json")


def _common(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _tokens(text: str | None) -> list[str]:
    return re.findall(r"\w+|\W", text or "")


def _hash(text: str | None) -> str:
    return hashlib.sha256((text or "").encode(errors="replace")).hexdigest()
