"""Print a session's events, or the one that a brief cites as #N with its neighbours."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.syncing import catch_up_to_read
from holdover.cli.terminal import styled

EXAMPLES = ("holdover show 6be7601b", "holdover show '6be7601b#41'")
_STYLES = {"prompt": "title", "question": "yellow", "failure": "red", "reply": "green"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID[#N]", help="a session's id, a unique prefix of it, or agent:id")
    parser.add_argument(
        "--around",
        metavar="N",
        type=int,
        default=3,
        help="neighbours on each side of event N (default: %(default)s)",
    )


def run(holdover: Holdover, arguments: Namespace) -> int:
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
            f"\n{styled(f'#{event.at} {event.kind}', _STYLES.get(event.kind, 'cyan'))} "
            f"{styled(event.time or '', 'dim')}"
        )
        for line in event.text.split("\n"):
            terminal.say(f"  {line}".rstrip())
    return 0
