"""Apply the reset policy once, and retry the messages that wait. For a timer or cron."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.model import Reset

EXAMPLES = ("holdover tick", "holdover tick --json")


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(holdover: Holdover, arguments: Namespace) -> int:
    steps = holdover.tick()
    if arguments.json:
        terminal.print_json(steps)
    elif not steps and terminal.is_terminal():  # cron mails whatever is printed
        terminal.say("Nothing is due.")
    for step in steps:
        show(step, quiet=arguments.json)
    return int(any(step.error for step in steps))


def show(step: Reset, *, quiet: bool) -> None:
    who = f"{step.session.agent} {step.session.short_id}"
    if not quiet:
        terminal.say(f"{who}: {step.step} ({step.reason}, due {step.due_at})")
    if step.error:
        terminal.warn(f"{who}: {step.error}")
