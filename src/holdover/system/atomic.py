"""Writing a file so that it is never seen, or left, half written."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import IO, Any

if sys.platform != "win32":
    import fcntl


def write_atomically(path: str, content: bytes, mode: int = 0o600) -> None:
    """Replace the file at `path`, or the one that it links to. An existing file keeps its permissions."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with suppress(FileNotFoundError):
        mode = os.stat(path).st_mode & 0o777
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            flush_to_disk(file)
        os.chmod(temporary, mode)
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def flush_to_disk(file: IO[Any]) -> None:
    file.flush()
    if sys.platform == "darwin":  # there, a plain fsync leaves it in the drive's cache
        with suppress(OSError):  # a network's file system may not know the request
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
            return
    os.fsync(file.fileno())
