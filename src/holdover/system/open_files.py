"""The files that a program has open."""

from __future__ import annotations

import os
import sys


def held_by(program: str) -> list[str]:
    """The open files of this user's processes whose name starts with `program`."""
    return [path for pid in named(program) for path in of_process(pid)]


def of_process(pid: int) -> list[str]:
    """Empty if the process has ended, or is not this user's."""
    if sys.platform != "linux":
        import psutil

        try:
            return [file.path for file in psutil.Process(pid).open_files()]
        except psutil.Error:
            return []
    try:
        descriptors = os.listdir(f"/proc/{pid}/fd")
    except OSError:
        return []
    paths = []
    for descriptor in descriptors:
        try:
            paths.append(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
        except OSError:
            continue
    return paths


def named(program: str) -> list[int]:
    """The processes whose name starts with `program`."""
    if sys.platform != "linux":
        import psutil

        return [p.pid for p in psutil.process_iter(["name"]) if (p.info["name"] or "").startswith(program)]
    pids = []
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/comm", "rb", buffering=0) as file:
                if file.read(64).startswith(program.encode()):
                    pids.append(int(pid))
        except OSError:
            continue
    return pids
