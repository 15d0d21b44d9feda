"""What undoing our changes would get wrong: whether `"hooks": {}` or an empty file was there before, say.

For such a file, a receipt holds the few characters that turn the undone text back into the original. It is
used only if the user has changed nothing else since.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from contextlib import suppress
from difflib import SequenceMatcher

from holdover.system.atomic import write_atomically


class Receipts:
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

    def _file(self, path: str) -> str:
        return os.path.join(self.folder, f"{_hash(path)[:16]}.json")


def _common(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _tokens(text: str | None) -> list[str]:
    return re.findall(r"\w+|\W", text or "")


def _hash(text: str | None) -> str:
    return hashlib.sha256((text or "").encode(errors="replace")).hexdigest()
