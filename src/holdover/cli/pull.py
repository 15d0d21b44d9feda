"""Fetch what is new in the team store: from your other machines, and from colleagues."""

from __future__ import annotations

from holdover.cli.export import report
from holdover.cli.syncing import catch_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from holdover.api import Holdover

EXAMPLES = ("holdover pull",)


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    return report("Pulled", holdover.pull(), arguments)
