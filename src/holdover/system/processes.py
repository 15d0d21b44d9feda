"""Running processes.

psutil is imported late: it costs a Python start-up, and many a hook or search looks at no process.
"""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from subprocess import Popen
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from psutil import Process

Answer = TypeVar("Answer")

# Start times are rounded, and the wall clock is adjusted while a process runs.
CLOCK_SLACK = 2.0


def alive(pid: int, started: float | None = None) -> bool:
    """Whether process `pid` is running, and is not a zombie.

    `started` is a Unix time at which the process was known to be running. One that began later
    has only inherited the number.
    """
    began = start_time(pid)
    return began is not None and (started is None or began <= started + CLOCK_SLACK)


def start_time(pid: int) -> float | None:
    """When a running process began, or None if there is none. 0 if the system will not say when."""
    if not 0 < pid < 2**31:
        return None
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD):
            return None
        return process.create_time() + _rounded_off()
    except psutil.AccessDenied:
        return 0.0
    except (psutil.Error, OSError):
        return None


def _rounded_off() -> float:
    """Linux gives its boot time in whole seconds, so psutil's start times are early by the rest."""
    if sys.platform != "linux":
        return 0.0
    rest = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) - boot_time()
    return min(max(rest, 0.0), 1.0)


def pids() -> list[int]:
    """Every process that this user can see."""
    import psutil

    try:
        return psutil.pids()
    except (OSError, IndexError):  # a sandbox may hide them all
        return []


def named(program: str) -> list[int]:
    """The processes whose name starts with `program`."""
    return [pid for pid in pids() if (_ask(pid, lambda process: process.name()) or "").startswith(program)]


def parent(pid: int) -> int:
    """The process that started this one; 0 if it is gone or hidden."""
    return _ask(pid, lambda process: process.ppid()) or 0


def arguments(pid: int) -> list[str]:
    """The command line of a process; empty if it is gone or hidden."""
    words = _ask(pid, lambda process: process.cmdline()) or []
    return [word for word in words if word]  # a process that has renamed itself leaves empty ones


def folder(pid: int) -> str | None:
    """The working folder of a process; None if it is gone or hidden."""
    return _ask(pid, lambda process: process.cwd()) or None


def environment(pid: int) -> dict[str, str]:
    """The variables that a process began with; empty if it is gone or hidden."""
    return _ask(pid, lambda process: process.environ()) or {}


def open_files(pid: int) -> list[str]:
    """The files that a process has open; empty if it is gone or hidden."""
    return [file.path for file in _ask(pid, lambda process: process.open_files()) or []]


def files_held_by(program: str) -> list[str]:
    """The open files of this user's processes whose name starts with `program`."""
    return [path for pid in named(program) for path in open_files(pid)]


def last_input(pid: int) -> float:
    """When the terminal of a process was last typed into; 0 if that is not known."""
    terminal: str | None = None
    if sys.platform == "linux":
        # psutil lists the terminals only once, so a server would miss each window that is opened later.
        terminal = f"/proc/{pid}/fd/0"
    elif sys.platform != "win32":
        terminal = _ask(pid, lambda process: process.terminal())
    try:
        return os.stat(terminal).st_atime if terminal else 0.0
    except OSError:
        return 0.0


def bytes_written(pid: int) -> int:
    """All that a process has written so far, to its terminal too; 0 if that is not known."""
    if sys.platform != "linux":
        return 0
    return _ask(pid, lambda process: process.io_counters().write_chars) or 0


def boot_time() -> float:
    """0 in a sandbox that hides it."""
    import psutil

    try:
        return psutil.boot_time()
    except OSError:
        return 0.0


def _ask(pid: int, question: Callable[[Process], Answer]) -> Answer | None:
    """None if the process is gone or hidden."""
    if not 0 < pid < 2**31:
        return None
    import psutil

    try:
        return question(psutil.Process(pid))
    except (psutil.Error, OSError):
        return None


def kill_group(child: Popen[bytes]) -> None:
    """End a child that was started in a new session, with all that it has started, and wait for it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    elif child.poll() is None:
        kill_tree(child.pid)
    child.wait()


def kill_tree(pid: int) -> None:
    """End a child of ours and its descendants, where there are no process groups."""
    import psutil

    try:
        parent = psutil.Process(pid)
        family = [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return
    for process in family:
        with suppress(psutil.Error):
            process.kill()
