"""A note from `resume --in` to the hook of the session that it starts, which must get no other brief.

An environment variable would not reach a hook that a daemon runs, and would outlive the first session.
"""

from __future__ import annotations

import json
import os
import time

from holdover.system.atomic import write_atomically
from holdover.system.paths import real
from holdover.system.processes import alive

VALID_SECONDS = 3600  # some agents call their hook only at the first prompt


def _path(data: str, agent: str) -> str:
    return os.path.join(data, "hooks", f"{agent}.handover")


def leave(data: str, agent: str, cwd: str, context: str) -> None:
    """`context` is what the hook is to inject: nothing, if the brief is on the command line."""
    write_atomically(_path(data, agent), json.dumps([time.time(), os.getpid(), real(cwd), context]).encode())


def claim(data: str, agent: str, cwd: str) -> str | None:
    """What was left for the first start of this agent in this folder; None if nothing was."""
    try:
        with open(_path(data, agent), "rb") as file:
            left, pid, folder, context = json.load(file)
        stale = time.time() - left > VALID_SECONDS or not alive(pid, left)
        if not stale and folder != real(cwd):
            return None
        os.unlink(_path(data, agent))
    except (OSError, ValueError, TypeError):
        return None
    return None if stale else str(context)
