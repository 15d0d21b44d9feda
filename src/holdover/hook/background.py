"""What follows a boundary, in a detached process."""

from __future__ import annotations

import os
import sys

from holdover.hook import last_call, sharing, told
from holdover.system import detach


def request(data: str, agent: str, event: str) -> None:
    detach.request(_job(data), __name__, [data, agent, event])


def _job(data: str) -> str:
    return os.path.join(last_call.folder(data), "sync")


def _work() -> None:
    from holdover.api import Holdover  # late: the hook imports this module only to start it

    with Holdover() as holdover:
        holdover.context.unattended = True
        holdover.keep_due()
        told.prune(holdover.places.data)
        if holdover.config.section("team").get("auto"):
            sharing.request(holdover.places.data)


def main(data: str, agent: str, event: str) -> None:
    try:
        detach.serve(_job(data), _work)
    except Exception as error:
        last_call.record(data, agent, event, last_call.describe(error), unseen=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
