"""Stdin and stdout for the SDK, which by itself would read a whole line, however long."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from mcp.types import INVALID_REQUEST
from pydantic_core import from_json

MAX_REQUEST = 16 * 2**20
TOO_LARGE = f"the request is larger than {MAX_REQUEST // 2**20} MiB"
EDGE = 4096  # bytes at either end of such a request, in which its id is looked for
_CLOSING_ID = re.compile(rb'"id"\s*:\s*(-?\d{1,18}|"[ !#-\[\]-~]*")\s*(,\s*"\w+"\s*:\s*"[^"]*"\s*)*}\s*$')


@contextmanager
def bounded() -> Iterator[None]:
    """Meanwhile, as with the SDK's own streams, a child process gets neither of the client's pipes."""
    before = sys.stdin, sys.stdout
    # Never closed: a thread of the SDK's may still be waiting for a line.
    requests = open(os.dup(0), "rb", closefd=False)  # noqa: SIM115
    with open(os.dup(1), "wb") as replies, open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Lines(requests, replies)), encoding="utf-8")
        sys.stdout = text = io.TextIOWrapper(replies, encoding="utf-8")
        try:
            yield
        finally:
            os.dup2(requests.fileno(), 0)
            os.dup2(replies.fileno(), 1)
            sys.stdin, sys.stdout = before
            text.detach()


class _Lines(io.RawIOBase):
    """The lines that are within the limit. The others are refused here."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        self._line = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._line.readinto(buffer):
            return count
        while len(line := self._requests.readline(MAX_REQUEST + 1)) > MAX_REQUEST:
            self._refuse(line)
        self._line = io.BytesIO(line)
        return self._line.readinto(buffer)

    def _refuse(self, piece: bytes) -> None:
        head, tail = piece[:EDGE], piece[-EDGE:]
        while piece and not piece.endswith(b"\n"):
            piece = self._requests.readline(2**20)
            tail = (tail + piece)[-EDGE:]
        error = {"code": INVALID_REQUEST, "message": TOO_LARGE}
        reply = json.dumps({"jsonrpc": "2.0", "id": _request_id(head, tail), "error": error})
        self._replies.write(f"{reply}\n".encode())  # one write, so it cannot land inside one of the SDK's
        self._replies.flush()


def _request_id(head: bytes, tail: bytes) -> int | str | None:
    """Some clients put it before the parameters, and some after."""
    try:
        closing = _CLOSING_ID.search(tail)
        message = {"id": json.loads(closing[1])} if closing else from_json(head, allow_partial=True)
    except ValueError:
        return None
    found = message.get("id") if isinstance(message, dict) else None
    return found if isinstance(found, int | str) else None
