"""The `holdover` command."""

from __future__ import annotations

import atexit
import gc
import os
import sys


def main() -> int:
    # Collecting garbage among modules that stay loaded would cost a tenth of a short run.
    gc.set_threshold(100_000)
    status: list[int] = []
    atexit.register(_leave, status)  # the first to be registered is the last to run
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from holdover.hook import run_hook

        status.append(run_hook(sys.argv[2:]))
    else:
        from holdover.cli import run

        status.append(run(sys.argv[1:]))
    return status[0]


def _leave(status: list[int]) -> None:
    """After an orderly run, spare Python the time that it takes to free every module."""
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except (OSError, ValueError):
        return
    if status:
        os._exit(status[0])


if __name__ == "__main__":
    sys.exit(main())
