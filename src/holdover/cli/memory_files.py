"""`memory export` and `memory import`."""

from __future__ import annotations

from holdover.cli import add_json, terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import Any

    from holdover.api import Holdover


def configure(subparsers: Any) -> None:
    summary = "write the memories that apply here as Markdown, or into an agent's own memory"
    export = subparsers.add_parser("export", help=summary, description=summary)
    export.set_defaults(exporting=True)
    export.add_argument("file", metavar="FILE", nargs="?", help="a Markdown file; by default stdout")
    export.add_argument("--agent", metavar="A", help="add them to this agent's own memory files")
    export.add_argument("--cwd", metavar="DIR", help="those that apply in this folder")
    export.add_argument("--yes", action="store_true", help="even if the agent is set to ask before a write")
    summary = "add the memories in a Markdown file, or in an agent's own memory"
    read = subparsers.add_parser("import", help=summary, description=summary)
    read.set_defaults(exporting=False)
    read.add_argument("file", metavar="FILE", nargs="?", help="each list item or paragraph is one memory")
    read.add_argument(
        "--agent", metavar="A", help="this agent's own memory; it becomes global, without --cwd"
    )
    scope = read.add_mutually_exclusive_group()
    scope.add_argument("--cwd", metavar="DIR", help="for this folder's project")
    scope.add_argument("--global", dest="is_global", action="store_true", help="for every project")
    for parser in (export, read):
        add_json(parser)


def run(holdover: Holdover, arguments: Namespace) -> int:
    file, agent, cwd = arguments.file, arguments.agent, arguments.cwd
    if arguments.exporting:
        done = holdover.export_memories(file, agent=agent, cwd=cwd, approved=arguments.yes)
    else:
        done = holdover.import_memories(file, agent=agent, cwd=cwd, is_global=arguments.is_global)
    for skipped in done.skipped:
        terminal.warn(f"skipped “{terminal.fitted(' '.join(skipped.text.split()), 60)}”: {skipped.reason}")
    if arguments.json:
        terminal.print_json(done)
    elif done.text is not None:
        terminal.say(done.text.rstrip())
    else:
        verb, side = ("Exported", "to") if arguments.exporting else ("Imported", "from")
        count = f"{len(done.memories)} {'memory' if len(done.memories) == 1 else 'memories'}"
        place = f" {side} {' and '.join(done.paths)}" * bool(done.paths)
        terminal.say(f"{verb} {count}{place}{f'; {done.known} already there' * bool(done.known)}.")
    return int(bool(done.skipped) and not (done.memories or done.known))
