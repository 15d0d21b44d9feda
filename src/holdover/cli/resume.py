"""Print the brief of this project's last session, or of the one described, checked against the repository."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover import agents
from holdover.api import Holdover
from holdover.brief import layout
from holdover.brief.compose import DEFAULT_BUDGET
from holdover.cli import NEEDS_USER, terminal
from holdover.cli.terminal import styled
from holdover.errors import UsageError
from holdover.find.search.query import parse

EXAMPLES = (
    "holdover resume",
    'holdover resume "the Astral rebuild, on astral.example.com"',
    "holdover resume --cwd ../shop-api --budget 300",
    "holdover resume --session 6be7601b --verify",
    "holdover resume --in codex",
)
LABEL = 11  # the width of a row's indent and label
_LABEL_STYLES = {"changed": "yellow", "holds": "green", "unknown": "dim", "Failed": "red", "Stopped": "red"}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", metavar="QUERY", nargs="*", help="describe the session, to find it in any project")
    add("--cwd", metavar="DIR", help="the project's folder (default: the current one)")
    add("--session", metavar="ID", help="this session, from any project")
    add(
        "--not",
        dest="exclude",
        metavar="ID",
        action="append",
        default=[],
        help="never this session; repeatable",
    )
    add("--agent", metavar="A", help="only this agent's sessions")
    add(
        "--budget",
        metavar="N",
        type=int,
        help=f"tokens of 4 characters (default: {DEFAULT_BUDGET}, and as many again for memories)",
    )
    add("--probe", action="store_true", help="also request the URLs that the session left running")
    add("--verify", action="store_true", help="also run the project's verify command from config.toml")
    add("--in", dest="start", metavar="AGENT", help="start this agent on the brief, in the session's folder")


def run(holdover: Holdover, arguments: Namespace) -> int:
    if arguments.start is not None:
        if arguments.json:
            raise UsageError("--in starts an agent and prints no data, so it cannot go with --json")
        agents.load(arguments.start)  # a wrong name is refused before any work
    query = " ".join(arguments.query)
    holdover.context.only_reads = True
    if _describes(holdover, query):
        from holdover.cli.syncing import catch_up

        catch_up(holdover)
    else:
        holdover.sync_recent(
            arguments.cwd, session=arguments.session, agent=arguments.agent, exclude=arguments.exclude
        )
    names = ("cwd", "session", "exclude", "agent", "budget", "probe", "verify")
    options = {name: getattr(arguments, name) for name in names}
    brief = holdover.resume(query, **options)
    if brief.outcome == "ambiguous" and not arguments.json and terminal.is_terminal():
        from holdover.cli import picker

        chosen = picker.pick(brief)
        if chosen is None:
            return NEEDS_USER
        options["session"] = f"{chosen.agent}:{chosen.id}"
        brief = holdover.resume(**options)
    if arguments.start and brief.outcome in ("found", "elsewhere"):
        from holdover.cli import launch

        return launch.start(holdover, arguments.start, brief)
    if arguments.json:
        terminal.print_json(brief)
    elif terminal.is_terminal() and brief.session:
        print_for_terminal(brief.text)
    else:
        terminal.say(brief.text)
    return NEEDS_USER if brief.outcome in ("ambiguous", "needs_source") else 0


def _describes(holdover: Holdover, query: str) -> bool:
    """Whether the answer may be in any project, so that the whole index is needed."""
    if not query:
        return False
    parsed = parse(query, holdover.config.places.user_home)
    return parsed.unfinished or not (parsed.only_goes_on or parsed.points)


def print_for_terminal(text: str) -> None:
    """The same words, wrapped under their labels, with colour for what needs attention."""
    room, section = terminal.width() - 1, ""
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not line.startswith("  "):
            section = line
            urgent = line.startswith((layout.QUESTION, layout.NEXT))
            _print(
                "", None, line, "title" if urgent else "bold" if following.startswith("  ") else None, room
            )
        elif section.startswith(layout.QUESTION):
            _print("  ", None, line[2:], None if line.startswith("  - ") else "bold", room)
        elif section == layout.THREADS:
            _print("  ", None, line[2:], None, room)
        else:
            _print(line[:LABEL], _LABEL_STYLES.get(line[:LABEL].strip(), "cyan"), line[LABEL:], None, room)


def _print(label: str, label_style: str | None, text: str, style: str | None, room: int) -> None:
    for number, part in enumerate(terminal.wrapped(text, room - len(label))):
        words, mark, at = part.rpartition("#")
        cited = mark and at.isdigit() and text.endswith(f"  #{at}") and not words[-1:].strip()
        body = styled(words, style) + styled(mark + at, "dim") if cited else styled(part, style)
        print((" " * len(label) if number else styled(label, label_style)) + body)
