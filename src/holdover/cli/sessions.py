"""List this project's sessions, newest first."""

from __future__ import annotations

from datetime import datetime

from holdover.brief.wording import Wording, ago
from holdover.cli import terminal
from holdover.cli.syncing import catch_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Sequence

    from holdover.api import Holdover
    from holdover.model import Session

EXAMPLES = ("holdover sessions", "holdover sessions --all --open --limit 0")
DEFAULT_LIMIT = 20
_STYLES = {
    "active": "green",
    "question": "yellow",
    "cut off": "red",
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
    parser.add_argument("--open", action="store_true", help="only the unfinished ones")
    parser.add_argument("--agent", metavar="A", help="only this agent's sessions")
    parser.add_argument(
        "--limit",
        metavar="N",
        type=int,
        default=DEFAULT_LIMIT,
        help="at most so many; 0 for all (default: %(default)s)",
    )


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    limit = arguments.limit
    found = holdover.sessions(
        None if arguments.all else arguments.cwd,
        open=arguments.open,
        agent=arguments.agent,
        limit=limit + (limit > 0),
    )
    shown = found[: limit or None]
    if arguments.json:
        terminal.print_json(shown)
        return 0
    print_table(holdover, shown, folders=arguments.all)
    if not found:
        hint = "" if arguments.all else " in this project; --all lists every project's"
        terminal.warn(f"no {'unfinished ' * arguments.open}sessions{hint}")
    elif len(found) > len(shown):
        terminal.warn(f"these are the newest {limit}; --limit 0 lists all")
    return 0


def print_table(holdover: Holdover, sessions: Sequence[Session], *, folders: bool) -> None:
    """One line for each session. On a terminal the title is cut to fit."""
    wording = Wording(None, holdover.config.places.user_home)
    on_terminal = terminal.is_terminal()
    rows = []
    for session in sessions:
        when = ago(datetime.fromisoformat(session.ended_at).timestamp()) if session.ended_at else ""
        state = "active" if session.status == "active" else session.ending.replace("_", " ")
        place = wording.folder(session.cwd or "") if folders else session.branch or ""
        if on_terminal and len(place) > 28:
            place = f"…{place[-27:]}"
        rows.append((session.short_id, session.agent, when, state, place))
    widths = [max(map(terminal.columns, column)) for column in zip(*rows, strict=True)]
    room = max(terminal.width() - sum(widths) - 2 * len(widths) - 1, 20)
    for session, row in zip(sessions, rows, strict=True):
        styles = ("cyan", "dim", "dim", _STYLES.get(row[3]), "dim")
        cells = [
            terminal.styled(cell, style) + " " * (width - terminal.columns(cell))
            for cell, style, width in zip(row, styles, widths, strict=True)
            if width
        ]
        title = wording.plain(session.title)
        print(*cells, terminal.styled(terminal.fitted(title, room) if on_terminal else title, None), sep="  ")
