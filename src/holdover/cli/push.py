"""Send the team store what is new in the projects you have named, and your global memories and skills."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.export import report
from holdover.cli.syncing import catch_up

EXAMPLES = ("holdover push --cwd .", "holdover push")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--cwd", metavar="DIR", help="add this project to those that are pushed")


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    transfer = holdover.push(arguments.cwd)
    if not any(remote.projects for remote in holdover.remotes()):
        terminal.warn("no project is pushed yet; `holdover push --cwd DIR` names one")
    return report("Pushed", transfer, arguments)


def warn_of_unsent_forgetting(holdover: Holdover) -> None:
    """For the commands that forget: say so if the team store could not be told."""
    for remote in holdover.remotes():
        if remote.to_forget:
            late = "forgotten here, but not in the team store until the next `holdover push`"
            terminal.warn(f"{late}: {remote.error}")
