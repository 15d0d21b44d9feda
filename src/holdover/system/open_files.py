"""The files that a program has open."""

from __future__ import annotations

import os
import sys


def held_by(program: str) -> list[str]:
    """The open files of this user's processes whose name starts with `program`."""
    if sys.platform != "linux":
        return _through_psutil(program)
    paths = []
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/comm", "rb", buffering=0) as file:
                if not file.read(64).startswith(program.encode()):
                    continue
            descriptors = os.listdir(f"/proc/{pid}/fd")
        except OSError:
            continue
        for descriptor in descriptors:
            try:
                paths.append(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
            except OSError:
                continue
    return paths


def _through_psutil(program: str) -> list[str]:
    import psutil

    paths = []
    for process in psutil.process_iter(["name"]):
        if (process.info["name"] or "").startswith(program):
            try:
                paths += [file.path for file in process.open_files()]
            except psutil.Error:
                continue
    return paths
