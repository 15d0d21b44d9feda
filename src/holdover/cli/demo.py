"""`demo`."""

from __future__ import annotations

from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import chdir

from holdover import cli
from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.command import Command
from holdover.errors import UsageError

COMMANDS_TO_TRY = ("resume", "threads", "log", "why", "search", "sessions", "show", "note", "memory")
ABOUT = "This is made-up work in a temporary folder: four sessions of two agents, over a week."
WHAT_NEXT = """Try more on it:  holdover demo log
                 holdover demo why src/worker.py:2
                 holdover demo --open
For your own work, run `holdover install`."""


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("--open", action="store_true", help="show the week on the web page, until Ctrl-C")
    about = f"run this on the week, in place of resume: {', '.join(COMMANDS_TO_TRY)}"
    parser.add_argument("command", metavar="COMMAND", nargs=REMAINDER, help=about)


def _run(holdover: Holdover, arguments: Namespace) -> int:
    command = arguments.command or (["serve", "--open", "--port", "0"] if arguments.open else ["resume"])
    if arguments.command and (arguments.open or command[0] not in COMMANDS_TO_TRY):
        raise UsageError(f"the demo takes --open, or else one of {', '.join(COMMANDS_TO_TRY)}")
    if any(word.partition("=")[0] == "--in" for word in command):
        raise UsageError("the demo starts no agent")
    is_the_tour = not (arguments.command or arguments.json)
    with holdover.demo_week() as (played, folder), chdir(folder):
        if is_the_tour:
            terminal.say(f"{ABOUT}\n")
        status = cli.run_with(played, [*command, "--json"] if arguments.json else command)
    if is_the_tour and not arguments.open:
        terminal.say(f"\n{WHAT_NEXT}")
    return status


COMMANDS = {
    "demo": Command(
        description=(
            "Play a short made-up week in a temporary folder, and print its brief. Nothing of yours is"
            " read or changed."
        ),
        examples=("holdover demo", "holdover demo log", "holdover demo --open"),
        configure=_configure,
        run=_run,
    ),
}
