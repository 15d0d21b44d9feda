"""JSON by the megabyte. msgspec is three times as quick as `json`, but its import costs two start-ups."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

WORTH_IT = 4 * 2**20  # bytes; about what repays the import

_plainly = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Codec:
    """Takes up msgspec once enough has been read to expect more."""

    def __init__(self, after: int = WORTH_IT) -> None:
        self._left = after
        self._decode: Callable[[bytes], Any] | None = None
        self._encode: Callable[[object], bytes] | None = None

    def attempt(self, data: bytes) -> Any:
        """The value; or None, and then the caller uses `json`, which also takes more kinds of damage."""
        if self._decode is None:
            self._left -= len(data)
            if self._left > 0:
                return None
            from msgspec.json import Decoder, Encoder

            self._decode, self._encode = Decoder().decode, Encoder().encode
        try:
            return self._decode(data)
        except (ValueError, RecursionError):
            return None

    def text(self, value: object) -> str:
        """Without spaces or needless escapes."""
        return self._encode(value).decode() if self._encode else _plainly(value)


CODEC = Codec()
