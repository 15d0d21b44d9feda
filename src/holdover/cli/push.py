"""Send the team store what is new in the projects you have named, and your global memories and skills."""

from __future__ import annotations

from holdover.cli import terminal
from holdover.cli.export import report
from holdover.cli.syncing import catch_up
from holdover.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from holdover.api import Holdover

EXAMPLES = ("holdover push --cwd .", "holdover push")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--cwd", metavar="DIR", help="add this project to those that are pushed")


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    transfer = holdover.push(arguments.cwd)
    if not any(remote.projects for remote in holdover.remotes()):
        terminal.warn("no project is pushed yet; `holdover push --cwd DIR` names one")
    return report("Pushed", transfer, arguments)


def pass_on_forgetting(holdover: Holdover) -> None:
    """For the commands that forget. They have done their work here even if the team store is away."""
    try:
        if holdover.remotes():
            holdover.push(only_forgotten=True)
    except HoldoverError as error:
        terminal.warn(f"forgotten here, but not in the team store until the next `holdover push`: {error}")
