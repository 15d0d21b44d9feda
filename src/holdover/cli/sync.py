"""Index everything that the agents have written since the last run, or just these files and folders."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal
from holdover.cli.syncing import catch_up

EXAMPLES = ("holdover sync", "holdover sync ~/backup/projects", "holdover sync --problems")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="a transcript, or a folder with transcripts")
    parser.add_argument(
        "--problems", action="store_true", help="then list every line, file and folder that could not be read"
    )


def run(holdover: Holdover, arguments: Namespace) -> int:
    report = catch_up(holdover, arguments.paths)
    problems = holdover.problems() if arguments.problems else []
    if arguments.json:
        terminal.print_json({**report.to_dict(), "problems": problems} if arguments.problems else report)
    else:
        terminal.say(f"{plural(report.sessions, 'session')}: {report.added} added, {report.updated} updated.")
        for problem in problems:
            terminal.say(f"{problem.path}{f':{problem.line}' if problem.line else ''}: {problem.reason}")
    # Of everything, a bad file stops nothing. Of files asked for by name, reading none is a failure.
    return int(
        bool(arguments.paths)
        and len(report.errors) >= len(arguments.paths)
        and not (report.added or report.updated)
    )
