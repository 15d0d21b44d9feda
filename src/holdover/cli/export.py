"""Write every session, memory and skill to one file, which `holdover import` reads."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal
from holdover.cli.syncing import catch_up
from holdover.model import Transfer

EXAMPLES = ("holdover export laptop.jsonl",)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file to write; one that exists is replaced")


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    return report("Exported", holdover.export_store(arguments.file), arguments)


def report(verb: str, transfer: Transfer, arguments: Namespace) -> int:
    for error in transfer.errors:
        terminal.warn(error)
    if arguments.json:
        terminal.print_json(transfer)
    else:
        memories = f"{transfer.memories} {'memory' if transfer.memories == 1 else 'memories'}"
        counts = f"{plural(transfer.sessions, 'session')}, {memories} and {plural(transfer.skills, 'skill')}"
        terminal.say(f"{verb} {counts}{f'; {transfer.forgotten} forgotten' if transfer.forgotten else ''}.")
    return int(bool(transfer.errors))
