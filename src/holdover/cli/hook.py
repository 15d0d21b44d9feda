"""What the agents call as a session starts, compacts or ends, with their payload on stdin.

`holdover install` sets it up. It always exits 0, and does nothing if HOLDOVER_DISABLE=1.
"""

from __future__ import annotations

from argparse import ArgumentParser

from holdover import agents

EXAMPLES = ("holdover hook AGENT < payload.json",)


def configure(parser: ArgumentParser) -> None:
    """Only for --help: a call goes straight to `holdover.hook`, which loads no parser."""
    parser.add_argument("agent", metavar="AGENT", help=f"one of {', '.join(agents.PACKAGES)}")
