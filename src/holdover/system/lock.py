"""A lock between processes. It is on a file, and ends with its holder."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

POLL_SECONDS = 0.02


@contextmanager
def exclusive(path: str, timeout: float) -> Iterator[bool]:
    """Yields whether the lock was got within `timeout` seconds."""
    give_up = time.monotonic() + timeout
    with opened(path) as descriptor:
        while not (mine := take(descriptor)) and time.monotonic() < give_up:
            time.sleep(POLL_SECONDS)
        try:
            yield mine
        finally:
            if mine:
                release(descriptor)


@contextmanager
def opened(path: str) -> Iterator[int]:
    """A descriptor for `take`. The file and its folder are made if need be."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def take(descriptor: int) -> bool:
    """False at once if another holds it."""
    if sys.platform == "win32":
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:  # the error's number differs from one C library to the next
            return False
    else:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
    return True


def release(descriptor: int) -> None:
    if sys.platform == "win32":
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
    else:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
