"""`memory export` and `memory import`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from holdover.api import Holdover
from holdover.cli import add_subcommand, terminal
from holdover.cli.source import check_folder
from holdover.model import Exchanged


def configure(subparsers: Any) -> None:
    summary = "write the memories that apply here as Markdown, or into an agent's own memory"
    add = add_subcommand(subparsers, "export", summary, action=_export).add_argument
    add("file", metavar="FILE", nargs="?", help="a Markdown file; by default stdout")
    add("--agent", metavar="A", help="add them to this agent's own memory files")
    add("--cwd", metavar="DIR", help="those that apply in this folder")
    add("--yes", action="store_true", help="even if the agent is set to ask before a write")
    summary = "add the memories in a Markdown file, or in an agent's own memory"
    read = add_subcommand(subparsers, "import", summary, action=_import)
    add = read.add_argument
    add("file", metavar="FILE", nargs="?", help="each list item or paragraph is one memory")
    add("--agent", metavar="A", help="this agent's own memory; it becomes global, without --cwd")
    add = read.add_mutually_exclusive_group().add_argument
    add("--cwd", metavar="DIR", help="for this folder's project")
    add("--global", dest="is_global", action="store_true", help="for every project")


def _export(holdover: Holdover, arguments: Namespace) -> int:
    file = None if arguments.file == "-" else arguments.file
    done = holdover.export_memories(file, agent=arguments.agent, cwd=arguments.cwd, approved=arguments.yes)
    return _report(arguments, done, "Exported", "to")


def _import(holdover: Holdover, arguments: Namespace) -> int:
    check_folder(holdover, arguments.cwd)
    done = holdover.import_memories(
        arguments.file, agent=arguments.agent, cwd=arguments.cwd, is_global=arguments.is_global
    )
    return _report(arguments, done, "Imported", "from")


def _report(arguments: Namespace, done: Exchanged, verb: str, side: str) -> int:
    for skipped in done.skipped:
        terminal.warn(f"skipped “{terminal.fitted(' '.join(skipped.text.split()), 60)}”: {skipped.reason}")
    if arguments.json:
        terminal.print_json(done)
    elif done.text is not None:
        terminal.say(done.text.rstrip())
    else:
        count = f"{len(done.memories)} {'memory' if len(done.memories) == 1 else 'memories'}"
        place = f" {side} {' and '.join(done.paths)}" * bool(done.paths)
        terminal.say(f"{verb} {count}{place}{f'; {done.known} already there' * bool(done.known)}.")
    return int(bool(done.skipped) and not (done.memories or done.known))
