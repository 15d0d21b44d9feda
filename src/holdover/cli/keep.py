"""Save what is new and durable in a session. The hooks do this by themselves before a reset."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.memory import print_memories
from holdover.cli.syncing import catch_up
from holdover.keep.judge import last_failure

EXAMPLES = ("holdover keep", "holdover keep --session 6be7601b --dry-run")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--session", metavar="ID", help="by default the calling agent's own, or this project's latest")
    add("--cwd", metavar="DIR", help="the project whose latest session is meant")
    add("--dry-run", action="store_true", help="only list what would be kept")


def run(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    kept = holdover.keep(arguments.session, cwd=arguments.cwd, dry_run=arguments.dry_run)
    if failure := last_failure(holdover.config):
        terminal.warn(f"the last call to the model failed, so the rules' result stands: {failure}")
    if arguments.json:
        terminal.print_json(kept)
        return 0
    for heading, found in (
        ("Saved", kept.saved),
        ("Proposed", kept.proposed),
        ("Superseded", kept.superseded),
    ):
        if found:
            terminal.say(f"{heading}:")
            print_memories(found)
    for skill in kept.skills:
        terminal.say(f"Skill {skill.name} ({skill.state}): {skill.path}")
    if not (kept.saved or kept.proposed or kept.superseded or kept.skills):
        terminal.say("Nothing new to keep.")
    elif arguments.dry_run:
        terminal.say("This was a dry run: nothing was stored.")
    elif kept.proposed:
        terminal.say("`holdover memory review` accepts or rejects the proposals.")
    return 0
