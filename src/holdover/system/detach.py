"""A job that runs in a detached process: one process at a time, however often it is asked for."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from holdover.system import lock


def request(
    path: str, module: str, arguments: Sequence[str] = (), env: Mapping[str, str] | None = None
) -> None:
    """Start `module`, which must call `serve`. If it is running, it goes round once more instead."""
    with lock.opened(f"{path}.lock") as held:
        os.close(os.open(f"{path}.wanted", os.O_CREAT | os.O_WRONLY, 0o600))
        if lock.take(held):
            # Without -P, a file in the user's project could stand in for one of our modules.
            _spawn([sys.executable, "-P", "-m", module, *arguments], held, os.environ if env is None else env)


def serve(path: str, job: Callable[[], object]) -> None:
    """Run the job until nobody has asked for it since it last began. The lock is this process's stdin."""
    os.closerange(3, 256)  # whoever reads a pipe that was inherited would wait for this process
    while lock.take(0):
        with suppress(FileNotFoundError):
            os.unlink(f"{path}.wanted")
        try:
            job()
        finally:
            lock.release(0)
        if not os.path.exists(f"{path}.wanted"):
            return


if sys.platform == "win32":

    def _spawn(argv: list[str], held: int, env: Mapping[str, str]) -> None:
        lock.release(held)  # a lock is not inherited here
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(
            argv,
            stdin=held,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=env,
            creationflags=flags,
        )

else:

    def _spawn(argv: list[str], held: int, env: Mapping[str, str]) -> None:
        actions = [
            (os.POSIX_SPAWN_DUP2, held, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        try:
            os.posix_spawn(argv[0], argv, env, file_actions=actions, setsid=True)
        except NotImplementedError:
            os.posix_spawn(argv[0], argv, env, file_actions=actions, setpgroup=0)
