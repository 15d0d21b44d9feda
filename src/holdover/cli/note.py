"""`note add`, `note list` and `note forget`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import table, terminal
from holdover.cli.command import Command, add_subcommand
from holdover.cli.syncing import catch_up, catch_up_to_read, check_folder
from holdover.model import Note


def _configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    add = add_subcommand(actions, "add", "leave a note on your own thread, or this project's likeliest")
    add.add_argument("text", metavar="TEXT", nargs="*", help="where the work stands")
    add.add_argument("--next", metavar="TEXT", help="the next step")
    for flag, summary in (
        ("--decided", "what was decided, and why"),
        ("--dead-end", "what did not work"),
        ("--open", "what is still open"),
    ):
        add.add_argument(
            flag, metavar="TEXT", action="append", default=[], help=f"{summary}; repeat for more"
        )
    add.add_argument("--session", metavar="ID", help="leave it on this session's thread, or on this thread")
    listing = add_subcommand(actions, "list", "list this project's notes, the latest first")
    where = listing.add_mutually_exclusive_group()
    for each in (add, where):
        each.add_argument("--cwd", metavar="DIR", help="the project's folder (default: the current one)")
    where.add_argument("--all", action="store_true", help="every project's")
    where.add_argument("--thread", metavar="THREAD", help="one thread's")
    forget = add_subcommand(actions, "forget", "erase a note for good")
    forget.add_argument("id", metavar="ID", help="its id, or the start of that")


def _run(holdover: Holdover, arguments: Namespace) -> int:
    if arguments.action == "list":
        return _list(holdover, arguments)
    if arguments.action == "add":
        note = _add(holdover, arguments)
        thread = holdover.thread(note.thread)
        said = f"Noted as {note.id}, on {thread.id}  {thread.title}"
    else:
        note = holdover.forget_note(arguments.id)
        said = f"Forgot {note.id}"
    if arguments.json:
        terminal.print_json(note)
    else:
        terminal.say(said)
    return 0


def _add(holdover: Holdover, arguments: Namespace) -> Note:
    check_folder(holdover, arguments.cwd)
    if arguments.session:
        catch_up(holdover)
    return holdover.add_note(
        " ".join(arguments.text),
        next=arguments.next,
        decided=arguments.decided,
        dead_ends=arguments.dead_end,
        open=arguments.open,
        session=arguments.session,
        cwd=arguments.cwd,
    )


def _list(holdover: Holdover, arguments: Namespace) -> int:
    catch_up_to_read(holdover)
    found = holdover.notes(None if arguments.all else arguments.cwd or ".", thread=arguments.thread)
    if arguments.json:
        terminal.print_json(found)
        return 0
    for note in found:
        terminal.say(f"{note.id}  {note.thread}  {note.author}, {table.when(note.written_at)}")
        for label, texts in (
            ("Note", [note.text]),
            ("Decided", note.decided),
            ("Dead end", note.dead_ends),
            ("Open", note.open),
            ("Next", [note.next or ""]),
        ):
            for text in filter(None, texts):
                terminal.say(f"  {label:<8} {' '.join(text.split())}")
    if not found:
        is_all = arguments.all or arguments.thread
        terminal.warn("no notes" if is_all else "no notes in this project; --all lists every project's")
    return 0


COMMANDS = {
    "note": Command(
        description=(
            "Leave a handoff on a piece of work. The latest note leads its thread's brief and gives the next"
            " step, until later events overrule it."
        ),
        examples=(
            'holdover note add "The worker is in" --next "Add the dead-letter table"',
            'holdover note add --dead-end "LISTEN/NOTIFY does not pass pgbouncer" --open "The runbook"',
            "holdover note list",
            "holdover note forget n-3f9a1c07be21",
        ),
        configure=_configure,
        run=_run,
    ),
}
