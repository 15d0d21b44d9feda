"""Print the notice that asks a live agent to save what is new before a reset, and then to stop."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.source import read_source

EXAMPLES = ("holdover notice", "holdover notice --session 6be7601b | my-bot tell")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="the session that is about to be reset")
    parser.add_argument("--cwd", metavar="DIR", help="its project; by default the current folder")


def run(holdover: Holdover, arguments: Namespace) -> int:
    read_source(holdover, arguments.session)
    text = holdover.notice(arguments.session, cwd=arguments.cwd)
    if arguments.json:
        terminal.print_json({"text": text})
    else:
        terminal.say(text)
    return 0
