"""The indexed sessions: `sessions`, `show`, `sync` and `forget`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from holdover.api import Holdover
from holdover.brief.wording import Wording, plural
from holdover.cli import table, terminal
from holdover.cli.command import Command
from holdover.cli.memory import print_memories
from holdover.cli.sharing import warn_of_unsent_forgetting
from holdover.cli.syncing import catch_up, catch_up_to_read
from holdover.cli.terminal import styled
from holdover.errors import UsageError
from holdover.model import Loop, Session

DEFAULT_LIMIT = 20
_STATUS_STYLES = {
    "active": "green",
    "question": "yellow",
    "cut off": "red",
    "failing": "red",
    "limit": "red",
    "error": "red",
    "empty": "dim",
}
_KIND_STYLES = {"prompt": "title", "question": "yellow", "failure": "red", "reply": "green"}
MOST_LISTED = 10


def _configure_sessions(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--cwd", metavar="DIR", default=".", help="the project's folder (default: the current one)"
    )
    where.add_argument("--all", action="store_true", help="every project")
    loops = parser.add_mutually_exclusive_group()
    loops.add_argument("--open", action="store_true", help="only the open loops, each with its next step")
    loops.add_argument("--dismissed", action="store_true", help="only the loops that were dismissed")
    loops.add_argument("--dismiss", metavar="ID", help="take a loop off the list until it has new activity")
    loops.add_argument("--restore", metavar="ID", help="undo a dismissal")
    parser.add_argument("--agent", metavar="A", help="only this agent's sessions")
    parser.add_argument("--since", metavar="DATE", help="only sessions active since then, such as yesterday")
    parser.add_argument("--before", metavar="DATE", help="only sessions that started before this date")
    parser.add_argument(
        "--limit",
        metavar="N",
        type=int,
        default=DEFAULT_LIMIT,
        help="at most so many; 0 for all (default: %(default)s)",
    )


def _run_sessions(holdover: Holdover, arguments: Namespace) -> int:
    reads = arguments.dismiss is None and arguments.restore is None
    (catch_up_to_read if reads else catch_up)(holdover)
    if arguments.dismiss is not None:
        return _report_loop(holdover.dismiss_loop(arguments.dismiss), "Dismissed", arguments)
    if arguments.restore is not None:
        return _report_loop(holdover.restore_loop(arguments.restore), "Restored", arguments)
    limit, cwd = arguments.limit, None if arguments.all else arguments.cwd
    narrowed = {"agent": arguments.agent, "limit": limit + (limit > 0)}
    narrowed |= {"since": arguments.since, "before": arguments.before}
    found: Sequence[Session]
    if arguments.open or arguments.dismissed:
        found = holdover.loops(cwd, dismissed=arguments.dismissed, **narrowed)
    else:
        found = holdover.sessions(cwd, **narrowed)
    shown = found[: limit or None]
    if arguments.json:
        terminal.print_json(shown)
        return 0
    print_table(holdover, shown, folders=arguments.all)
    if not found:
        hint = "" if arguments.all else " in this project; --all lists every project's"
        what = "open loops" if arguments.open else "dismissed loops" if arguments.dismissed else "sessions"
        when = " of that time" if arguments.since or arguments.before else ""
        terminal.warn(f"no {what}{when}{hint}")
    elif len(found) > len(shown):
        terminal.warn(f"these are the newest {limit}; --limit 0 lists all")
    return 0


def _report_loop(loop: Loop, done: str, arguments: Namespace) -> int:
    if arguments.json:
        terminal.print_json(loop)
    else:
        terminal.say(f"{done} {loop.short_id}: {loop.title}")
    return 0


def print_table(holdover: Holdover, sessions: Sequence[Session], *, folders: bool) -> None:
    """A line for each session, and one for a loop's next step."""
    wording = Wording(None, holdover.places.user_home)
    table.print_rows([_row(session, wording, folder=folders) for session in sessions])


def _row(session: Session, wording: Wording, *, folder: bool) -> table.Row:
    state, below = "active" if session.status == "active" else session.ending.replace("_", " "), ""
    if isinstance(session, Loop):
        state = session.need.replace("_", " ")
        below = table.waiting(wording, session.question, session.next_step)
    cells = (
        (session.short_id, "cyan"),
        (session.agent, "dim"),
        (table.when(session.ended_at), "dim"),
        (state, _STATUS_STYLES.get(state)),
        (table.place(wording.folder(session.cwd or "") if folder else session.branch or ""), "dim"),
        (session.origin, "yellow"),
    )
    return table.Row(cells, wording.plain(session.title), below)


def _configure_show(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID[#N]", help="a session's id, a unique prefix of it, or agent:id")
    parser.add_argument(
        "--around",
        metavar="N",
        type=int,
        default=3,
        help="neighbours on each side of event N (default: %(default)s)",
    )


def _run_show(holdover: Holdover, arguments: Namespace) -> int:
    catch_up_to_read(holdover)
    transcript = holdover.show(arguments.id, around=arguments.around)
    if arguments.json:
        terminal.print_json(transcript)
        return 0
    session = transcript.session
    about = " · ".join(filter(None, (session.title, session.origin, session.cwd, session.branch)))
    print(styled(about, "bold"), styled(f"({session.agent} {session.id})", "dim"), sep="  ")
    for event in transcript.events:
        print(
            f"\n{styled(f'#{event.at} {event.kind}', _KIND_STYLES.get(event.kind, 'cyan'))} "
            f"{styled(event.time or '', 'dim')}"
        )
        for line in event.text.split("\n"):
            terminal.say(f"  {line}".rstrip())
    return 0


def _configure_sync(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="a transcript, or a folder with transcripts")
    parser.add_argument(
        "--problems", action="store_true", help="then list every line, file and folder that could not be read"
    )


def _run_sync(holdover: Holdover, arguments: Namespace) -> int:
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


def _configure_forget(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", metavar="ID", nargs="*", help="a session's id, a unique prefix of it, or agent:id")
    add("--cwd", metavar="DIR", help="every session in this folder and below it")
    add(
        "--before",
        metavar="DATE",
        help="every session that ended before this date, such as 2026-03-31 or 90d",
    )
    add("--memories", action="store_true", help="also erase the memories that were drawn from them")
    add("--dry-run", action="store_true", help="only list what would be erased")
    add("--yes", action="store_true", help="do not ask first")


def _run_forget(holdover: Holdover, arguments: Namespace) -> int:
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
    lines = [f"  {session.short_id}  {session.title}" for session in sessions[:MOST_LISTED]]
    if len(sessions) > MOST_LISTED:
        lines.append("  …")
    terminal.warn("\n".join(["found:", *lines]))
    print(f"Erase {count} for good? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


COMMANDS = {
    "sessions": Command(
        description="List this project's sessions, newest first.",
        examples=(
            "holdover sessions",
            "holdover sessions --all --open --limit 0",
            "holdover sessions --since '3 days ago'",
            "holdover sessions --dismiss 6be7601b",
        ),
        configure=_configure_sessions,
        run=_run_sessions,
    ),
    "show": Command(
        description="Print a session's events, or the one that a brief cites as #N with its neighbours.",
        examples=("holdover show 6be7601b", "holdover show '6be7601b#41'"),
        configure=_configure_show,
        run=_run_show,
    ),
    "sync": Command(
        description=(
            "Index everything that the agents have written since the last run, or just these files "
            "and folders."
        ),
        examples=("holdover sync", "holdover sync ~/backup/projects", "holdover sync --problems"),
        configure=_configure_sync,
        run=_run_sync,
    ),
    "forget": Command(
        description=(
            "Erase sessions from the store and its backups. No sync reads them again; the agent's files stay."
        ),
        examples=(
            "holdover forget 6be7601b",
            "holdover forget --cwd ~/work/old-client --dry-run",
            "holdover forget --before 2026-01-01 --yes",
        ),
        configure=_configure_forget,
        run=_run_forget,
    ),
}
