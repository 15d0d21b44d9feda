"""Zstandard, which the standard library has from Python 3.14."""

from __future__ import annotations

import io
import sys
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class _Stream(zstd.ZstdFile):
    """Reports damage as OSError, like any other file that cannot be read."""

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer)
        except (zstd.ZstdError, EOFError) as error:
            raise OSError(f"damaged Zstandard data ({error})") from error


def open_zstd(path: str) -> IO[bytes]:
    return io.BufferedReader(_Stream(path))


def decompress(data: bytes, most: int) -> bytes:
    """One frame's content. ValueError if it is damaged, or longer than `most` bytes."""
    decompressor = zstd.ZstdDecompressor()
    try:
        content: bytes = decompressor.decompress(data, most + 1)
    except zstd.ZstdError:
        raise ValueError("damaged Zstandard data") from None
    if len(content) > most:
        raise ValueError(f"longer than {most >> 20} MiB")
    if not decompressor.eof:
        raise ValueError("damaged Zstandard data")
    return content
