"""`threads`, and `thread` with its corrections."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.brief.wording import Wording, plural
from holdover.cli import table, terminal
from holdover.cli.command import Command, add_limit, add_project, add_subcommand
from holdover.cli.syncing import catch_up, catch_up_to_read
from holdover.model import Thread

DEFAULT_LIMIT = 20
_THREAD = "a thread's id, or that of any of its sessions"


def _configure_threads(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--open", action="store_true", help="only those in which something waits")
    add_limit(parser, DEFAULT_LIMIT, "threads")


def _run_threads(holdover: Holdover, arguments: Namespace) -> int:
    catch_up_to_read(holdover)
    limit, cwd = arguments.limit, None if arguments.all else arguments.cwd
    found = holdover.threads(cwd, open=arguments.open, limit=limit + (limit > 0))
    shown = found[: limit or None]
    if arguments.json:
        terminal.print_json(shown)
        return 0
    wording = Wording(None, holdover.places.user_home)
    table.print_rows([_row(thread, wording, folder=arguments.all) for thread in shown])
    if not found:
        hint = "" if arguments.all else " in this project; --all lists every project's"
        terminal.warn(f"no {'open threads' if arguments.open else 'threads'}{hint}")
    elif len(found) > len(shown):
        terminal.warn(f"these are the latest {limit}; --limit 0 lists all")
    return 0


def _row(thread: Thread, wording: Wording, *, folder: bool) -> table.Row:
    is_open, count = thread.state == "open", len(thread.sessions)
    cells = (
        (thread.id, "cyan"),
        (thread.state, "yellow" if is_open else "dim"),
        (table.when(thread.ended_at), "dim"),
        (plural(count, "session") if count > 1 else "", "dim"),
        (table.place(wording.folder(thread.cwd or "") if folder else thread.branch or ""), "dim"),
    )
    below = table.waiting(wording, thread.question, thread.next_step) if is_open else ""
    return table.Row(cells, wording.plain(thread.title), below)


def _configure_thread(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    done = add_subcommand(actions, "done", "take a thread off the open list, until it has new activity")
    reopen = add_subcommand(actions, "reopen", "put a thread on the open list")
    rename = add_subcommand(actions, "rename", "give a thread a title of your own")
    for each in (done, reopen, rename):
        each.add_argument("thread", metavar="THREAD", help=_THREAD)
    rename.add_argument("title", metavar="TITLE", nargs="+", help="up to 200 characters")
    join = add_subcommand(actions, "join", "make one thread of several; it keeps the oldest one's id")
    join.add_argument("threads", metavar="THREAD", nargs="+", help=_THREAD)
    split = add_subcommand(actions, "split", "begin a new thread at a session")
    split.add_argument(
        "session", metavar="SESSION", help="its id; the later sessions that went on from it go with it"
    )


def _run_thread(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    match arguments.action:
        case "done":
            thread, did = holdover.finish_thread(arguments.thread), "Done:"
        case "reopen":
            thread, did = holdover.reopen_thread(arguments.thread), "Reopened"
        case "rename":
            thread, did = holdover.rename_thread(arguments.thread, " ".join(arguments.title)), "Renamed"
        case "join":
            thread, did = holdover.join_threads(*arguments.threads), "Joined as"
        case _:
            thread, did = holdover.split_thread(arguments.session), "Split off as"
    if arguments.json:
        terminal.print_json(thread)
    else:
        terminal.say(f"{did} {thread.id}  {thread.title} ({plural(len(thread.sessions), 'session')})")
    return 0


COMMANDS = {
    "threads": Command(
        description=(
            "List this project's threads, the latest first. A thread is one piece of work, over however"
            " many sessions it took."
        ),
        examples=("holdover threads", "holdover threads --all --open"),
        configure=_configure_threads,
        run=_run_threads,
    ),
    "thread": Command(
        description="Correct a thread. What you set outranks what Holdover derives.",
        examples=(
            "holdover thread done t-3f9a1c07be",
            "holdover thread reopen t-3f9a1c07be",
            'holdover thread rename 6be7601b "Webhook queue"',
            "holdover thread join t-3f9a1c07be t-81d2e640aa",
            "holdover thread split 306c1055",
        ),
        configure=_configure_thread,
        run=_run_thread,
    ),
}
