"""Child processes that run side by side under a deadline. Importing subprocess costs a Python start-up."""

from __future__ import annotations

import os
import select
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

from holdover.system.processes import kill_tree

MAX_OUTPUT = 32 * 1024 * 1024
SIGKILL = 9


class Child:
    """A program started by `Children`. `status` stays None if it could not start, or was stopped."""

    def __init__(self) -> None:
        self.started = False
        self.status: int | None = None
        self.output = b""
        self.errors = b""

    def wait(self) -> Self:
        """Wait for the program's end, or for the deadline."""
        return self

    def stop(self) -> None:
        """End the program and its own children, if it is still running."""


class Children:
    """Starts programs. None outlives the `with` block, and no wait outlasts `seconds` from now."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._all: list[Child] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._all:
            child.stop()

    def left(self) -> float:
        """Seconds until the deadline."""
        return max(0.0, self._end - time.monotonic())

    def start(self, argv: Sequence[str], env: Mapping[str, str]) -> Child:
        """Start a program, named by its full path, with no shell and no input."""
        child = Child()
        if self.left():
            try:
                child = (_Spawned if hasattr(os, "posix_spawn") else _Portable)(self, argv, env)
            except (OSError, ValueError):
                return child
            self._all.append(child)
        return child


def which(name: str) -> str | None:
    """Find a program on PATH. Relative entries are skipped: they would lead into the repository."""
    name += ".exe" if sys.platform == "win32" else ""
    for folder in os.environ.get("PATH", os.defpath).split(os.pathsep):
        path = os.path.join(folder, name)
        if os.path.isabs(folder) and os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return None


class _Spawned(Child):
    def __init__(self, group: Children, argv: Sequence[str], env: Mapping[str, str]) -> None:
        super().__init__()
        self._group = group
        self._pipes: dict[int, bytearray] = {}
        self._buffers = bytearray(), bytearray()
        ends: list[int] = []
        try:
            for buffer in self._buffers:
                ours, theirs = os.pipe()
                self._pipes[ours] = buffer
                ends.append(theirs)
            actions = [
                (os.POSIX_SPAWN_DUP2, ends[0], 1),
                (os.POSIX_SPAWN_DUP2, ends[1], 2),
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            ]
            self._pid = os.posix_spawn(argv[0], list(argv), env, file_actions=actions, setpgroup=0)
        except BaseException:
            ends += self._pipes
            raise
        finally:
            for end in ends:
                os.close(end)
        self.started = True

    def wait(self) -> Self:
        poll = select.poll()
        for pipe in self._pipes:
            poll.register(pipe, select.POLLIN)
        # Past the deadline this still collects what is ready: the child may have ended long ago.
        while self._pipes and sum(map(len, self._buffers)) < MAX_OUTPUT:
            ready = poll.poll(self._group.left() * 1000)
            if not ready:
                break
            for pipe, _ in ready:
                if data := os.read(pipe, 65536):
                    self._pipes[pipe] += data
                else:
                    poll.unregister(pipe)
                    del self._pipes[pipe]
                    os.close(pipe)
        pause = 0.0001
        while self._pid and not self._pipes and not self._reap(os.WNOHANG) and self._group.left():
            time.sleep(pause)
            pause = min(pause * 2, 0.01)
        self.stop()
        return self

    def _reap(self, options: int) -> bool:
        try:
            pid, status = os.waitpid(self._pid, options)
        except ChildProcessError:  # the host program ignores SIGCHLD, so the status is lost
            self._pid = 0
            return True
        if pid:
            self._pid = 0
            if os.WIFEXITED(status) and not self._pipes:
                self.status = os.WEXITSTATUS(status)
                self.output, self.errors = map(bytes, self._buffers)
        return bool(pid)

    def stop(self) -> None:
        if self._pid:
            with suppress(OSError):
                os.killpg(self._pid, SIGKILL)
            # Not a blocking wait: a process stuck on a dead network mount cannot be killed.
            for _ in range(200):
                if self._reap(os.WNOHANG):
                    break
                time.sleep(0.0005)
            self._pid = 0
        while self._pipes:
            os.close(self._pipes.popitem()[0])


class _Portable(Child):
    def __init__(self, group: Children, argv: Sequence[str], env: Mapping[str, str]) -> None:
        super().__init__()
        self._group = group
        self._done = False
        self._process = subprocess.Popen(
            argv,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.started = True

    def wait(self) -> Self:
        if not self._done:
            try:
                self.output, self.errors = self._process.communicate(timeout=self._group.left() + 0.01)
                self.status = self._process.returncode
            except subprocess.TimeoutExpired:
                pass
            self.stop()
        return self

    def stop(self) -> None:
        if not self._done:
            self._done = True
            if self._process.poll() is None:
                kill_tree(self._process.pid)
            self._process.__exit__(None, None, None)
