"""Running processes, from /proc on Linux and from psutil elsewhere."""

from __future__ import annotations

import os
import signal
import sys
import time
from contextlib import suppress
from subprocess import Popen

# Start times are rounded, and the wall clock is adjusted while a process runs.
CLOCK_SLACK = 2.0

PROC = sys.platform == "linux"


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
    if not PROC:
        import psutil

        try:
            process = psutil.Process(pid)
            return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
        except psutil.AccessDenied:
            return 0.0
        except psutil.Error:
            return None
    fields = _stat(pid)
    if len(fields) < 20 or fields[0] in (b"Z", b"X"):
        return None
    return boot_time() + int(fields[19]) / os.sysconf("SC_CLK_TCK")


def parent(pid: int) -> int:
    """The process that started this one; 0 if it is gone or hidden."""
    if PROC:
        fields = _stat(pid)
        return int(fields[1]) if fields else 0
    import psutil

    try:
        return psutil.Process(pid).ppid()
    except psutil.Error:
        return 0


def pids() -> list[int]:
    """Every process that this user can see."""
    if PROC:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    import psutil

    return psutil.pids()


def arguments(pid: int) -> list[str]:
    """The command line of a process; empty if it is gone or hidden."""
    if PROC:
        return [word for word in os.fsdecode(_read(pid, "cmdline")).split("\0") if word]
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except (psutil.Error, OSError):
        return []


def folder(pid: int) -> str | None:
    """The working folder of a process; None if it is gone or hidden."""
    if PROC:
        try:
            return os.readlink(f"/proc/{pid}/cwd")
        except OSError:
            return None
    import psutil

    try:
        return psutil.Process(pid).cwd() or None
    except (psutil.Error, OSError):
        return None


def environment(pid: int) -> dict[str, str]:
    """The variables that a process began with; empty if it is gone or hidden."""
    if PROC:
        entries = (entry.partition("=") for entry in os.fsdecode(_read(pid, "environ")).split("\0") if entry)
        return {name: value for name, _, value in entries}
    import psutil

    try:
        return psutil.Process(pid).environ()
    except (psutil.Error, OSError):
        return {}


def last_input(pid: int) -> float:
    """When the terminal of a process was last typed into; 0 if that is not known."""
    terminal: str | None = f"/proc/{pid}/fd/0" if PROC else None
    if not PROC and sys.platform != "win32":
        import psutil

        try:
            terminal = psutil.Process(pid).terminal()
        except psutil.Error:
            return 0.0
    try:
        return os.stat(terminal).st_atime if terminal else 0.0
    except OSError:
        return 0.0


def boot_time() -> float:
    if sys.platform == "linux":
        return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    import psutil

    return psutil.boot_time()


def _stat(pid: int) -> list[bytes]:
    """The fields after the name in brackets, which may itself hold spaces and brackets."""
    return _read(pid, "stat").rpartition(b")")[2].split()


def _read(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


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
