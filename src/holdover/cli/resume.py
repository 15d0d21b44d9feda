"""`resume`: printing a brief, asking which session is meant, and starting an agent on it."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace

from holdover import agents
from holdover.api import Holdover
from holdover.brief import layout
from holdover.brief.answer import HOW_TO_CHOOSE
from holdover.brief.budget import DEFAULT_BUDGET
from holdover.brief.notes import NO_SESSION
from holdover.cli import terminal
from holdover.cli.command import NEEDS_USER, Command
from holdover.cli.syncing import catch_up
from holdover.cli.terminal import styled
from holdover.errors import FolderGoneError, HoldoverError, UsageError
from holdover.find.search.query import parse
from holdover.lazy import pattern
from holdover.model import Brief, Session

LABEL = 11  # the width of a row's indent and label
_LABEL_STYLES = {
    "changed": "yellow",
    "holds": "green",
    "unknown": "dim",
    "Failed": "red",
    "Stopped": "red",
    "Dead end": "red",
    "You said": "yellow",
}
_CITATION = pattern(r"  ([^\s#]*#\d+)$")  # #41, or 6be7601b#30 in an earlier session


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "query",
        metavar="QUERY",
        nargs="*",
        help="describe the work, to find it in any project; or a listed id",
    )
    add("--cwd", metavar="DIR", help="the project's folder (default: the current one)")
    named = parser.add_mutually_exclusive_group()
    named.add_argument("--session", metavar="ID", help="this session, with what its thread held until then")
    named.add_argument("--thread", metavar="THREAD", help="this thread: its id, or any of its sessions'")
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


def _run(holdover: Holdover, arguments: Namespace) -> int:
    if arguments.start is not None:
        if arguments.json:
            raise UsageError("--in starts an agent and prints no data, so it cannot go with --json")
        agents.load(arguments.start)  # a wrong name is refused before any work
    query = " ".join(arguments.query)
    holdover.context.only_reads = True
    options = {name: getattr(arguments, name) for name in ("cwd", "session", "thread", "exclude", "agent")}
    if arguments.thread or _describes(holdover, query):
        catch_up(holdover)
    else:
        holdover.sync_recent(query=query, **options)
    options |= {name: getattr(arguments, name) for name in ("budget", "probe", "verify")}
    brief = holdover.resume(query, **options)
    if brief.outcome == "ambiguous" and not arguments.json and terminal.is_terminal():
        chosen = _pick(brief)
        if chosen is None:
            return NEEDS_USER
        options["session"] = f"{chosen.agent}:{chosen.id}"
        brief = holdover.resume(**options)
    if arguments.start and brief.outcome == "log":
        raise UsageError("that asks what was done, so there is no one thread for --in to go on with")
    if arguments.start and brief.outcome in ("found", "elsewhere"):
        return _launch(holdover, arguments.start, brief, arguments.cwd)
    if arguments.json:
        terminal.print_json(brief)
    else:
        _print_brief(brief)
        if brief.text.startswith(NO_SESSION):
            _welcome(holdover)
    return NEEDS_USER if brief.outcome in ("ambiguous", "needs_source") else 0


def _print_brief(brief: Brief) -> None:
    if terminal.is_terminal() and brief.session:
        print_for_terminal(brief.text)
    else:
        terminal.say(brief.text)


def _welcome(holdover: Holdover) -> None:
    from holdover.cli import welcome  # late: it loads what is known of every agent's files

    terminal.say(f"\n{welcome.with_no_session(holdover)}")


def _describes(holdover: Holdover, query: str) -> bool:
    """Whether the answer may be in any project, so that the whole index is needed."""
    if not query:
        return False
    parsed = parse(query, holdover.places.user_home)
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
    parts, cited = terminal.wrapped(text, room - len(label)), _CITATION.search(text)
    for number, part in enumerate(parts):
        citation = cited[1] if cited and number == len(parts) - 1 else ""
        body = styled(part.removesuffix(citation), style) + styled(citation, "dim")
        print((" " * len(label) if number else styled(label, label_style)) + body)


def _pick(brief: Brief) -> Session | None:
    """Show the candidates and read a number or an id. None if nobody is there, or none is chosen."""
    can_ask = bool(sys.stdin) and sys.stdin.isatty()
    text = brief.text.replace(f"\n{HOW_TO_CHOOSE}", "") if can_ask else brief.text
    for line in text.rstrip().split("\n"):
        if line.startswith("  "):
            style = "dim" if line.startswith("   ") else "bold"
            print(terminal.styled(terminal.fitted(line, terminal.width() - 1), style))
        else:
            terminal.say(line)
    numbered = {str(number): session for number, session in enumerate(brief.candidates, 1)}
    choices = {session.short_id: session for session in brief.candidates} | numbered
    numbers = f"1-{len(numbered)}" if len(numbered) > 1 else "1"
    while can_ask:
        print(f"\nType {numbers}, or just Enter for none: ", end="", flush=True)
        answer = sys.stdin.buffer.readline().decode(errors="replace").strip()
        if answer in ("", "q"):
            break
        if answer in choices:
            print()
            return choices[answer]
    return None


def _launch(holdover: Holdover, agent: str, brief: Brief, cwd: str | None) -> int:
    """Become the agent. On Windows, where no process can, wait for it and return its exit status."""
    try:
        launch = holdover.launch_command(agent, brief, cwd)
    except FolderGoneError:
        _print_brief(brief)  # the user can still hand it over
        sys.stdout.flush()
        raise
    env = {**holdover.env, **launch.env, "PWD": launch.cwd}
    holdover.close()
    sys.stdout.flush()
    try:
        if sys.platform == "win32":
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is meant for the agent
            return subprocess.call(launch.argv, cwd=launch.cwd, env=env)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and so would the agent
            signal.signal(number, signal.SIG_DFL)
        os.chdir(launch.cwd)
        program, *arguments = launch.argv
        added = {name: _utf8(value) for name, value in launch.env.items()}
        os.execve(program, [program, *map(_utf8, arguments)], {**env, **added})
    except OSError as error:
        raise HoldoverError(f"cannot start {launch.argv[0]}: {error.strerror}") from error


def _utf8(text: str) -> str:
    """What the system gets as UTF-8, which agents read whatever the locale."""
    return os.fsdecode(text.encode())


COMMANDS = {
    "resume": Command(
        description=(
            "Print the brief of this project's likeliest thread, or of the one described, checked against"
            " the repository."
        ),
        examples=(
            "holdover resume",
            'holdover resume "the Astral rebuild, on astral.example.com"',
            "holdover resume --cwd ../shop-api --budget 300",
            "holdover resume --thread t-3f9a1c07be",
            "holdover resume --session 6be7601b --verify",
            "holdover resume --in codex",
        ),
        configure=_configure,
        run=_run,
    ),
}
