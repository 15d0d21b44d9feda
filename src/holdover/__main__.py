"""The `holdover` command."""

from __future__ import annotations

import gc
import sys


def main() -> int:
    # Collecting garbage among modules that stay loaded would cost a tenth of a short run.
    gc.set_threshold(100_000)
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from holdover.hook import run_hook

        status = run_hook(sys.argv[2:])
    else:
        from holdover.cli import run

        status = run(sys.argv[1:])
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
