"""Wire the agents up, so that each new session starts briefed. It is safe to run again."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover import agents
from holdover.api import Holdover
from holdover.cli import terminal
from holdover.model import FileChange, WiringReport

EXAMPLES = ("holdover install", "holdover install --dry-run")
_DONE = {"create": "created", "edit": "edited", "delete": "deleted"}


def configure(parser: ArgumentParser) -> None:
    add_choices(parser)
    parser.add_argument("--timer", action="store_true", help="also run `holdover tick` every minute")


def add_choices(parser: ArgumentParser) -> None:
    names = ", ".join(agents.PACKAGES)
    parser.add_argument("agents", metavar="AGENT", nargs="*", help=f"{names}; by default, all that are here")
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")


def run(holdover: Holdover, arguments: Namespace) -> int:
    report = holdover.install(*arguments.agents, dry_run=arguments.dry_run, timer=arguments.timer)
    status = show(report, arguments.json, changed="wired", unchanged="already wired")
    if not report.agents:
        terminal.warn(f"found none of {', '.join(agents.PACKAGES)}; name one to wire it all the same")
        return 1
    return status


def show(report: WiringReport, as_json: bool, changed: str, unchanged: str) -> int:
    """Print what was done, and return the exit status."""
    if as_json:
        terminal.print_json(report)
    for each in report.agents:
        if each.error:
            terminal.warn(f"{each.agent} was left as it is: {each.error}")
        elif not as_json:
            done = f"would be {changed}" if report.dry_run else changed
            print(f"{terminal.styled(each.agent, 'bold')}: {done if each.files else unchanged}")
            for file in each.files:
                _show_file(file, report.dry_run)
            for step in each.steps:
                print("  " + terminal.styled(f"Your step: {step}", "yellow"))
    return int(any(each.error for each in report.agents))


def _show_file(file: FileChange, dry_run: bool) -> None:
    if not dry_run:
        terminal.say(f"  {_DONE[file.action]} {file.path}")
        return
    terminal.say(f"  {file.action} {file.path}")
    for edit in file.edits:
        print("    " + terminal.styled(edit, "green" if edit.startswith("+") else "red"))
