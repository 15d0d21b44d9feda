"""What follows a boundary, in a detached process."""

from __future__ import annotations

import os
import sys

from holdover.hook import firing, sharing
from holdover.system import detach


def request(data: str, agent: str, event: str) -> None:
    detach.request(_job(data), __name__, [data, agent, event])


def _job(data: str) -> str:
    return os.path.join(firing.folder(data), "sync")


def _work() -> None:
    from holdover.api import Holdover

    with Holdover() as holdover:
        holdover.context.unattended = True
        holdover.keep_due()
        if holdover.config.section("team").get("auto"):
            sharing.request(holdover.places.data)


def main(data: str, agent: str, event: str) -> None:
    try:
        detach.serve(_job(data), _work)
    except Exception as error:
        firing.record(data, agent, event, firing.describe(error), unseen=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
