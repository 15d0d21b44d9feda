"""`log` and `why`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import LOGGED_SESSIONS, WHY_THREADS, Holdover
from holdover.cli import terminal
from holdover.cli.command import Command, add_limit, add_project
from holdover.cli.resume import print_for_terminal
from holdover.cli.syncing import catch_up_to_read


def _configure_log(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        metavar="DATE",
        help="from this date on (default: the last seven days up to the latest work)",
    )
    parser.add_argument("--before", metavar="DATE", help="until this date begins")
    add_project(parser)
    add_limit(parser, LOGGED_SESSIONS, "sessions")


def _run_log(holdover: Holdover, arguments: Namespace) -> int:
    catch_up_to_read(holdover)
    cwd = None if arguments.all else arguments.cwd
    log = holdover.log(cwd, since=arguments.since, before=arguments.before, limit=arguments.limit)
    if arguments.json:
        terminal.print_json(log)
        return 0
    terminal.say(log.text)
    if log.more:
        terminal.warn("--limit 0 reads all the sessions")
    elif not (log.days or arguments.all):
        terminal.warn("that is this project's log; --all gives every project's")
    return 0


def _configure_why(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH[:LINE]", help="a file, or one of its lines")
    parser.add_argument(
        "--cwd", metavar="DIR", help="where a relative path starts (default: the current folder)"
    )
    add_limit(parser, WHY_THREADS, "threads")


def _run_why(holdover: Holdover, arguments: Namespace) -> int:
    catch_up_to_read(holdover)
    why = holdover.why(arguments.path, cwd=arguments.cwd, limit=arguments.limit)
    if arguments.json:
        terminal.print_json(why)
    elif terminal.is_terminal():
        print_for_terminal(why.text)
    else:
        terminal.say(why.text)
    return 0


COMMANDS = {
    "log": Command(
        description=(
            "Tell what was done, by day and thread: what was asked, what came of it, the commits and pull"
            " requests, and what is still open."
        ),
        examples=(
            "holdover log",
            "holdover log --all --since yesterday",
            'holdover log --since "last week" --before "this week"',
        ),
        configure=_configure_log,
        run=_run_log,
    ),
    "why": Command(
        description=(
            "Tell the work that changed a file or wrote a line, the latest first: the request, the reasons"
            " given, the dead ends and the commit."
        ),
        examples=("holdover why src/cart.py", "holdover why src/cart.py:40"),
        configure=_configure_why,
        run=_run_why,
    ),
}
