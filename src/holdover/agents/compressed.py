"""Zstandard, which the standard library has from Python 3.14."""

from __future__ import annotations

import io
import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any


class _Stream(zstd.ZstdFile):
    """Reports damage as OSError, like any other file that cannot be read."""

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer)
        except (zstd.ZstdError, EOFError) as error:
            raise OSError(f"damaged Zstandard data ({error})") from error


def open_zstd(path: str) -> IO[bytes]:
    return io.BufferedReader(_Stream(path))
