"""A function applied to jobs in other processes, so that more cores work.

`multiprocessing` would either fork a process that may have threads, or run the user's main module again.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as crew; crew.serve()"


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def mapped(
    function: Callable[[Job], Result], jobs: Iterable[Job], size: int
) -> Generator[tuple[Job, Result], None, None]:
    """Each job with its result, in order. What no worker can do, this process does. Close it when done."""
    workers = [worker for _ in range(size) if (worker := _start())]
    idle, busy = list(workers), deque[tuple["subprocess.Popen[bytes]", "Job"]]()

    def collect() -> tuple[Job, Result]:
        worker, job = busy.popleft()
        assert worker.stdout
        try:
            result = pickle.load(worker.stdout)
        except Exception:  # it died, or something in it has printed
            return job, function(job)
        idle.append(worker)
        return job, result

    try:
        for job in jobs:
            finished = []
            while busy and not idle:
                finished.append(collect())
            if idle:  # it gets its next job first, and works while the caller does
                busy.append((idle[-1], job))
                _send(idle.pop(), (function, job))
            else:
                finished.append((job, function(job)))
            yield from finished
        while busy:
            yield collect()
    finally:
        for worker in workers:
            worker.kill()
            with suppress(OSError):
                worker.communicate()


def serve() -> None:
    """A worker. It ends with its pipes, so also when its parent is killed."""
    gc.set_threshold(100_000)  # a job builds much and drops it whole, with few cycles
    while True:
        function, job = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(pickle.dumps(function(job), pickle.HIGHEST_PROTOCOL))
        sys.stdout.buffer.flush()


def _start() -> subprocess.Popen[bytes] | None:
    if not os.path.basename(sys.executable or "").lower().startswith("python"):
        return None  # a program that embeds Python
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return None


def _send(worker: subprocess.Popen[bytes], message: object) -> None:
    assert worker.stdin
    with suppress(OSError):  # it shows when the result does not come
        worker.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        worker.stdin.flush()
