"""Add what is new in a file from `holdover export`, or in an export of agentmemory's."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli.export import report
from holdover.cli.syncing import catch_up

EXAMPLES = ("holdover import laptop.jsonl", "holdover import agentmemory-export.json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file to read")


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    return report("Imported", holdover.import_store(arguments.file), arguments)
