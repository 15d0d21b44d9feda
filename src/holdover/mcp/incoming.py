"""A bound on what comes in on stdin. The SDK reads a whole line, however long, before it can be refused."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

LONGEST_LINE = 64 * 2**20  # up to here a request is read, so that its refusal can be sent under its id


def bound_stdin() -> None:
    """Like the SDK, it leaves children the null device in place of the client's pipe."""
    pipe = open(os.dup(0), "rb")  # noqa: SIM115
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Lines(pipe)), encoding="utf-8")


class _Lines(io.RawIOBase):
    def __init__(self, pipe: io.BufferedReader) -> None:
        self._pipe = pipe
        self._line = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._line.readinto(buffer):
            return count
        while len(line := self._pipe.readline(LONGEST_LINE + 1)) > LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = self._pipe.readline(2**20)
            print("holdover: dropped a request that is far larger than the limit of 16 MiB", file=sys.stderr)
        self._line = io.BytesIO(line)
        return self._line.readinto(buffer)
