"""Keep applying the reset policy, until stopped. With --json it prints one value for each step."""

from __future__ import annotations

import sys
import time

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.tick import show
from holdover.errors import HoldoverError
from holdover.handoff import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from holdover.config import Config

EXAMPLES = ("holdover watch",)
SHORTEST, LONGEST = 0.5, 30.0  # seconds between ticks


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(holdover: Holdover, arguments: Namespace) -> int:
    pause, trouble = _pause(holdover.config), None
    while True:
        try:
            with Holdover() as fresh:  # so that a change to the configuration counts
                pause = _pause(fresh.config)
                for step in fresh.tick():
                    if arguments.json:
                        terminal.print_json(step)
                    show(step, quiet=arguments.json)
            trouble = None
        except HoldoverError as error:
            if str(error) != trouble:
                terminal.warn(trouble := str(error))
        sys.stdout.flush()
        time.sleep(pause)


def _pause(config: Config) -> float:
    """Short enough that no warning comes much later than it should."""
    policies = [rules.policy(config, name) for name in ("", *config.section("reset").get("agents", ()))]
    spans = [span / 4 for policy in policies for span in (policy.lead, policy.idle) if span]
    return max(SHORTEST, min([LONGEST, *spans]))
