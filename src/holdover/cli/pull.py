"""Fetch what is new in the team store: from your other machines, and from colleagues."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli.export import report
from holdover.cli.syncing import catch_up

EXAMPLES = ("holdover pull",)


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    return report("Pulled", holdover.pull(), arguments)
