"""A job that runs in a detached process: one process at a time, however often it is asked for."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress


def request(
    path: str, module: str, arguments: Sequence[str] = (), env: Mapping[str, str] | None = None
) -> None:
    """Start `module`, which must call `serve`. If it is running, it goes round once more instead."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    os.close(os.open(f"{path}.wanted", os.O_CREAT | os.O_WRONLY, 0o600))
    lock = os.open(f"{path}.lock", os.O_CREAT | os.O_RDWR, 0o600)
    try:
        if _take(lock):
            # Without -P, a file in the user's project could stand in for one of our modules.
            _spawn([sys.executable, "-P", "-m", module, *arguments], lock, os.environ if env is None else env)
    finally:
        os.close(lock)


def serve(path: str, job: Callable[[], object]) -> None:
    """Run the job until nobody has asked for it since it last began. The lock is this process's stdin."""
    os.closerange(3, 256)  # whoever reads a pipe that was inherited would wait for this process
    while _take(0):
        with suppress(FileNotFoundError):
            os.unlink(f"{path}.wanted")
        try:
            job()
        finally:
            _release(0)
        if not os.path.exists(f"{path}.wanted"):
            return


if sys.platform == "win32":
    import msvcrt

    def _take(lock: int) -> bool:
        try:
            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

    def _release(lock: int) -> None:
        msvcrt.locking(lock, msvcrt.LK_UNLCK, 1)

    def _spawn(argv: list[str], lock: int, env: Mapping[str, str]) -> None:
        _release(lock)  # a lock is not inherited here
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(
            argv,
            stdin=lock,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=env,
            creationflags=flags,
        )

else:
    import fcntl

    def _take(lock: int) -> bool:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _release(lock: int) -> None:
        fcntl.flock(lock, fcntl.LOCK_UN)

    def _spawn(argv: list[str], lock: int, env: Mapping[str, str]) -> None:
        actions = [
            (os.POSIX_SPAWN_DUP2, lock, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        try:
            os.posix_spawn(argv[0], argv, env, file_actions=actions, setsid=True)
        except NotImplementedError:
            os.posix_spawn(argv[0], argv, env, file_actions=actions, setpgroup=0)
