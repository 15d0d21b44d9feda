"""Pushing and pulling after a hook. It has a process of its own, so a dead remote holds up no indexing."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from holdover.errors import HoldoverError
from holdover.hook import last_call
from holdover.system import detach


def request(data: str) -> None:
    detach.request(_job(data), __name__, [data])


def _job(data: str) -> str:
    return os.path.join(last_call.folder(data), "share")


def _work() -> None:
    from holdover.api import Holdover  # late: the hook imports this module only to start it

    with Holdover() as holdover:
        holdover.context.unattended = True
        for step in (holdover.push, holdover.pull):
            with suppress(HoldoverError):  # `remote list` tells it, and the next boundary tries again
                step()


if __name__ == "__main__":
    detach.serve(_job(sys.argv[1]), _work)
