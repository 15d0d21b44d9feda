"""Keep applying the reset policy, until stopped. With --json it prints one value for each step."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.tick import show
from holdover.model import Reset

EXAMPLES = ("holdover watch",)


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(holdover: Holdover, arguments: Namespace) -> int:
    def tell(step: Reset) -> None:
        if arguments.json:
            terminal.print_json(step)
        show(step, quiet=arguments.json)
        sys.stdout.flush()

    holdover.watch(tell, on_error=lambda error: terminal.warn(str(error)))
    return 0
