"""List this project's sessions, newest first."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from datetime import datetime

from holdover.api import Holdover
from holdover.brief.wording import Wording, ago
from holdover.cli import terminal
from holdover.cli.syncing import catch_up, catch_up_to_read
from holdover.model import Loop, Session

EXAMPLES = (
    "holdover sessions",
    "holdover sessions --all --open --limit 0",
    "holdover sessions --dismiss 6be7601b",
)
DEFAULT_LIMIT = 20
_STYLES = {
    "active": "green",
    "question": "yellow",
    "cut off": "red",
    "failing": "red",
    "limit": "red",
    "error": "red",
    "empty": "dim",
}


def configure(parser: ArgumentParser) -> None:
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
    parser.add_argument(
        "--limit",
        metavar="N",
        type=int,
        default=DEFAULT_LIMIT,
        help="at most so many; 0 for all (default: %(default)s)",
    )


def run(holdover: Holdover, arguments: Namespace) -> int:
    reads = arguments.dismiss is None and arguments.restore is None
    (catch_up_to_read if reads else catch_up)(holdover)
    if arguments.dismiss is not None:
        return _report(holdover.dismiss_loop(arguments.dismiss), "Dismissed", arguments)
    if arguments.restore is not None:
        return _report(holdover.restore_loop(arguments.restore), "Restored", arguments)
    limit, cwd = arguments.limit, None if arguments.all else arguments.cwd
    narrowed = {"agent": arguments.agent, "limit": limit + (limit > 0)}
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
        terminal.warn(f"no {what}{hint}")
    elif len(found) > len(shown):
        terminal.warn(f"these are the newest {limit}; --limit 0 lists all")
    return 0


def _report(loop: Loop, done: str, arguments: Namespace) -> int:
    if arguments.json:
        terminal.print_json(loop)
    else:
        terminal.say(f"{done} {loop.short_id}: {loop.title}")
    return 0


def print_table(holdover: Holdover, sessions: Sequence[Session], *, folders: bool) -> None:
    """A line for each session, and one for a loop's next step. On a terminal the title is cut to fit."""
    wording = Wording(None, holdover.config.places.user_home)
    on_terminal = terminal.is_terminal()
    rows = []
    for session in sessions:
        when = ago(datetime.fromisoformat(session.ended_at).timestamp()) if session.ended_at else ""
        state = "active" if session.status == "active" else session.ending.replace("_", " ")
        if isinstance(session, Loop):
            state = session.need.replace("_", " ")
        place = wording.folder(session.cwd or "") if folders else session.branch or ""
        if on_terminal and len(place) > 28:
            place = f"…{place[-27:]}"
        rows.append((session.short_id, session.agent, when, state, place, session.origin))
    widths = [max(map(terminal.columns, column)) for column in zip(*rows, strict=True)]
    room = max(terminal.width() - sum(widths) - 2 * len(widths) - 1, 20)
    for session, row in zip(sessions, rows, strict=True):
        styles = ("cyan", "dim", "dim", _STYLES.get(row[3]), "dim", "yellow")
        cells = [
            terminal.styled(cell, style) + " " * (width - terminal.columns(cell))
            for cell, style, width in zip(row, styles, widths, strict=True)
            if width
        ]
        title = wording.plain(session.title)
        print(*cells, terminal.styled(terminal.fitted(title, room) if on_terminal else title, None), sep="  ")
        if isinstance(session, Loop):
            asked = f"{wording.plain(session.question.text)} " if session.question else ""
            step = f"  {' '.join(f'{asked}Next: {session.next_step.text}'.split())}"
            terminal.say(terminal.fitted(step, terminal.width() - 1) if on_terminal else step)
