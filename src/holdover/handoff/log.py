"""The handoff log: one line for each step, starting with an ISO time."""

from __future__ import annotations

import os
import time

from holdover.system.text import printable

MAX_BYTES = 2**20
OLDER_FILES = 3


def iso(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Log:
    def __init__(self, data: str) -> None:
        self.path = os.path.join(data, "logs", "reset-handoff.log")

    def write(self, now: float, text: str) -> None:
        """A log that cannot be written holds nothing up."""
        try:
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            with open(self.path, "ab", 0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(f"{iso(now)} {_flat(text)}\n".encode())
                full = file.tell() > MAX_BYTES
            if full:
                self._rotate()
        except OSError:
            pass

    def write_once(self, now: float, text: str) -> None:
        """For what would otherwise be said again at every look."""
        if f" {_flat(text)}\n".encode() not in _read(self.path):
            self.write(now, text)

    def last(self, limit: int) -> list[str]:
        """The latest lines, oldest first. A limit of 0 is none."""
        lines: list[str] = []
        for path in self._paths():
            lines[:0] = _read(path).decode(errors="replace").splitlines()
            if 0 < limit <= len(lines):
                break
        return lines[-limit:]

    def _paths(self) -> list[str]:
        return [self.path, *(f"{self.path}.{number + 1}" for number in range(OLDER_FILES))]

    def _rotate(self) -> None:
        paths = self._paths()
        for index in reversed(range(OLDER_FILES)):
            if os.path.exists(paths[index]):
                os.replace(paths[index], paths[index + 1])


def _flat(text: str) -> str:
    return " ".join(printable(text).split())


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
