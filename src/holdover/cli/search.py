"""`search`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from datetime import datetime

from holdover.agents import PACKAGES
from holdover.api import DEFAULT_HITS, Holdover
from holdover.brief.wording import Wording, ago, shorten
from holdover.cli import terminal
from holdover.cli.command import Command
from holdover.cli.syncing import catch_up_to_read
from holdover.cli.terminal import styled
from holdover.find.search.hits import corrections
from holdover.find.search.query import parse
from holdover.find.search.words import lowered, places
from holdover.history.asking import period_asked_about
from holdover.model import Hit


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", metavar="QUERY", nargs="+", help="any text")
    add("--cwd", metavar="DIR", help="only this project (default: every project)")
    add("--agent", metavar="A", help="only this agent's sessions")
    add("--branch", metavar="NAME", help="only sessions that ended on this branch")
    add("--since", metavar="DATE", help="only sessions active since then, such as yesterday")
    add("--before", metavar="DATE", help="only sessions that started before this date")
    add(
        "--limit",
        metavar="N",
        type=int,
        default=DEFAULT_HITS,
        help="at most so many; 0 for all (default: %(default)s)",
    )


def _run(holdover: Holdover, arguments: Namespace) -> int:
    query, home = " ".join(arguments.query), holdover.places.user_home
    parsed = parse(query, home)
    catch_up_to_read(holdover)
    if parsed.spans and not (arguments.json or arguments.cwd) and period_asked_about(query):
        terminal.say(holdover.resume(query).text)
        return 0
    names = ("cwd", "limit", "agent", "branch", "since", "before")
    found = holdover.search(query, **{name: getattr(arguments, name) for name in names})
    if arguments.json:
        terminal.print_json(found)
        return 0
    for known in (hit.known_error for hit in found if hit.known_error):
        terminal.say(f"{known.text}\n")
    corrected = found[0].corrected if found else {}
    for note in corrections(corrected):
        terminal.warn(note)
    for number, hit in enumerate(found):
        if number:
            print()
        _print(hit, [*parsed.words, *corrected.values()], Wording(hit.session.cwd, home))
    if not found:
        terminal.warn("no session matches")
    return 0


def _print(hit: Hit, words: Collection[str], wording: Wording) -> None:
    session = hit.session
    cited = f"{session.short_id}#{hit.at}" if hit.at else session.short_id
    when = session.ended_at and ago(datetime.fromisoformat(session.ended_at).timestamp())
    lost = not session.source_exists and session.agent in PACKAGES
    gone = f"no transcript here: {session.agent} cannot resume it natively" if lost else None
    folder = session.cwd and wording.folder(session.cwd)
    facts = (session.origin, folder, session.branch, session.agent, when, gone)
    print(styled(cited, "cyan"), styled(shorten(wording.plain(session.title), 90), "bold"), sep="  ")
    print("  " + styled(" · ".join(filter(None, facts)), "dim"))
    if not terminal.is_terminal():
        terminal.say(f"  {hit.snippet}")
        return
    for line in terminal.wrapped(hit.snippet, terminal.width() - 3):
        print("  " + _highlighted(line, words))


def _highlighted(line: str, words: Collection[str]) -> str:
    shown, done, lower = "", 0, lowered(line)
    for start, end in sorted(span for word in words for span in places(word, line, lower)):
        if end > done:
            shown += styled(line[done:start], None) + styled(line[max(start, done) : end], "yellow")
            done = end
    return shown + styled(line[done:], None)


COMMANDS = {
    "search": Command(
        description=(
            "Find sessions by what was said or done in them. Paths, URLs, commits and quoted phrases "
            "match exactly."
        ),
        examples=(
            "holdover search coupon rounding last week",
            "holdover search '\"connection reset by peer\"' --cwd .",
            "holdover search src/cart.py --branch main --since 2026-03-01",
            "holdover search -- --force-with-lease",
        ),
        configure=_configure,
        run=_run,
    ),
}
