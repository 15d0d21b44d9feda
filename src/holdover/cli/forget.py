"""Erase sessions from the store and its backups. No sync reads them again; the agent's files stay."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal
from holdover.cli.memory import print_memories
from holdover.cli.push import warn_of_unsent_forgetting
from holdover.cli.sessions import print_table
from holdover.cli.syncing import catch_up
from holdover.errors import UsageError
from holdover.model import Session

EXAMPLES = (
    "holdover forget 6be7601b",
    "holdover forget --cwd ~/work/old-client --dry-run",
    "holdover forget --before 2026-01-01 --yes",
)
LISTED = 10


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", metavar="ID", nargs="*", help="a session's id, a unique prefix of it, or agent:id")
    add("--cwd", metavar="DIR", help="every session in this folder and below it")
    add("--before", metavar="DATE", help="every session that ended before this date, such as 2026-03-31")
    add("--memories", action="store_true", help="also erase the memories that were drawn from them")
    add("--dry-run", action="store_true", help="only list what would be erased")
    add("--yes", action="store_true", help="do not ask first")


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    result = holdover.forget(*arguments.ids, cwd=arguments.cwd, before=arguments.before, dry_run=True)
    notes = result.notes
    if result.sessions and not arguments.dry_run:
        if not arguments.ids and not arguments.yes and not _confirmed(result.sessions):
            terminal.warn("nothing was forgotten")
            return 1
        # Exactly those that were listed, even if another has been indexed since.
        result = holdover.forget(*(f"{s.agent}:{s.id}" for s in result.sessions), memories=arguments.memories)
        warn_of_unsent_forgetting(holdover)
    result.dry_run, result.notes = arguments.dry_run, notes
    for note in notes:
        terminal.warn(note)
    if arguments.json:
        terminal.print_json(result)
    else:
        print_table(holdover, result.sessions, folders=True)
        terminal.say(
            f"{'Would forget' if arguments.dry_run else 'Forgot'} {plural(len(result.sessions), 'session')}."
        )
        if result.memories:
            gone = "would go too" if arguments.dry_run else "went too"
            fate = gone if arguments.memories else "stay; `holdover memory forget ID` erases one"
            terminal.say(f"The memories drawn from them {fate}:")
            print_memories(result.memories)
    return 0


def _confirmed(sessions: list[Session]) -> bool:
    count = plural(len(sessions), "session")
    if not sys.stdin.isatty():
        raise UsageError(f"this would erase {count} for good; add --yes to do so, or --dry-run to list them")
    lines = [f"  {session.short_id}  {session.title}" for session in sessions[:LISTED]] + ["  …"] * (
        len(sessions) > LISTED
    )
    terminal.warn("\n".join(["found:", *lines]))
    print(f"Erase {count} for good? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
