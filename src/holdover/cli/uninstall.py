"""Take out of the agents what `holdover install` put in. The store and the configuration stay."""

from __future__ import annotations

from argparse import Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.install import add_choices as configure
from holdover.cli.install import show

__all__ = ["EXAMPLES", "configure", "run"]

EXAMPLES = ("holdover uninstall", "holdover uninstall --dry-run")


def run(holdover: Holdover, arguments: Namespace) -> int:
    report = holdover.uninstall(*arguments.agents, dry_run=arguments.dry_run)
    if not (report.agents or arguments.json):
        terminal.say("No agent is wired.")
    return show(report, arguments.json, changed="unwired", unchanged="not wired")
