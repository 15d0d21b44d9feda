"""Prepare a manual reset: set just_reset, notify, keep the session, and name the agent's own command."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.flag import report

EXAMPLES = ("holdover reset", "holdover reset --in 2m")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--in", dest="delay", metavar="DURATION", help="how soon you will reset, such as 2m")
    parser.add_argument("--session", metavar="ID", help="by default your own, or the project's latest")
    parser.add_argument("--cwd", metavar="DIR", help="the project; by default the current folder")


def run(holdover: Holdover, arguments: Namespace) -> int:
    session, cwd, delay = arguments.session, arguments.cwd, arguments.delay
    holdover.sync_recent(cwd, session=session)
    earlier = holdover.outbox()
    flag = holdover.reset(session, delay=0 if delay is None else delay, cwd=cwd)
    report(holdover, earlier, quiet=arguments.json)
    if arguments.json:
        terminal.print_json(flag)
        return 0
    command = holdover.reset_command(session, cwd=cwd)
    how = f"type this into the agent: {command}" if command else "start a new session in the agent."
    terminal.say(f"{flag.name} is set, in {flag.path}.\n{f'In {delay}' if delay else 'Now'}, {how}")
    return 0
