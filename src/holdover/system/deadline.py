"""Programs that run side by side, under one deadline."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

from holdover.system.processes import kill_tree

MAX_OUTPUT = 32 * 1024 * 1024  # more could not be parsed in time
GRACE = 0.1  # seconds, to read from a program that has ended, or to see one go


class Process:
    """A program that was started. `status` stays None if it could not start, or was stopped."""

    def __init__(self, deadline: Deadline, popen: subprocess.Popen[bytes] | None = None) -> None:
        self.status: int | None = None
        self.output = ""
        self.errors = ""
        self._deadline = deadline
        self._popen = popen
        self._was_read = False

    def wait(self) -> Self:
        """Wait for the program's end, or for the deadline."""
        if popen := self._popen:
            seconds = self._deadline.left()
            if popen.poll() is not None:
                seconds = max(seconds, GRACE)
            self._was_read = True
            with suppress(subprocess.TimeoutExpired):
                output, errors = popen.communicate(timeout=seconds)
                if popen.returncode >= 0 and len(output) <= MAX_OUTPUT and not _statuses_are_lost():
                    self.status = popen.returncode
                    self.output = output.decode("utf-8", "surrogateescape")
                    self.errors = errors.decode("utf-8", "replace")
            self.stop()
        return self

    def stop(self) -> None:
        """End the program and all that it has started, if it is still running."""
        popen, self._popen = self._popen, None
        if popen is None:
            return
        if popen.returncode is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    kill_tree(popen.pid)  # git.exe, like many there, only starts the real program
                else:
                    os.killpg(popen.pid, signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired):  # one that is stuck on a dead mount cannot be killed
                popen.wait(GRACE)
        if sys.platform == "win32" and self._was_read:
            return  # threads read the pipes there, and close them. To close one now would wait for its thread
        for pipe in (popen.stdout, popen.stderr):
            if pipe:
                pipe.close()


class Deadline:
    """Starts programs. None outlives the `with` block, and no wait outlasts `seconds` from now."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._processes: list[Process] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.stop()

    def left(self) -> float:
        """Seconds until the deadline."""
        return max(0.0, self._end - time.monotonic())

    def start(self, argv: Sequence[str], env: Mapping[str, str]) -> Process:
        """Start a program, named by its full path, with no shell and no input."""
        popen = None
        if self.left():
            with suppress(OSError, ValueError):
                popen = subprocess.Popen(
                    argv,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    process_group=None if sys.platform == "win32" else 0,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        self._processes.append(Process(self, popen))
        return self._processes[-1]


def which(name: str) -> str | None:
    """Like `shutil.which`, but without the relative entries of PATH, which lead into the project."""
    name += ".exe" if sys.platform == "win32" else ""
    for folder in os.get_exec_path():
        path = os.path.join(folder, name)
        if os.path.isabs(folder) and os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return None


def _statuses_are_lost() -> bool:
    """In a host program that ignores SIGCHLD, `subprocess` reports every failure as a success."""
    return sys.platform != "win32" and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN
