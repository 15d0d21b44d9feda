"""Saving what a session has learnt: `keep` and `notice`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.command import Command
from holdover.cli.memory import print_memories
from holdover.cli.syncing import catch_up, read_source
from holdover.keep.judge import usage


def _configure_keep(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--session", metavar="ID", help="by default the calling agent's own, or this project's latest")
    add("--cwd", metavar="DIR", help="the project whose latest session is meant")
    add("--dry-run", action="store_true", help="only list what would be kept")


def _run_keep(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    kept = holdover.keep(arguments.session, cwd=arguments.cwd, dry_run=arguments.dry_run)
    if failure := usage.last_failure(holdover.config):
        terminal.warn(f"the last call to the model failed, so the rules' result stands: {failure}")
    if (use := usage.use(holdover.config)) and use.calls >= use.daily_calls:
        terminal.warn(f"the model has had its {use.daily_calls} calls in 24 hours (keep.model.daily_calls)")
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


def _configure_notice(parser: ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="the session that is about to be reset")
    parser.add_argument("--cwd", metavar="DIR", help="its project; by default the current folder")


def _run_notice(holdover: Holdover, arguments: Namespace) -> int:
    read_source(holdover, arguments.session)
    text = holdover.notice(arguments.session, cwd=arguments.cwd)
    if arguments.json:
        terminal.print_json({"text": text})
    else:
        terminal.say(text)
    return 0


COMMANDS = {
    "keep": Command(
        description=(
            "Save what is new and durable in a session. The hooks do this by themselves before a reset."
        ),
        examples=("holdover keep", "holdover keep --session 6be7601b --dry-run"),
        configure=_configure_keep,
        run=_run_keep,
    ),
    "notice": Command(
        description=(
            "Print the notice that asks a live agent to save what is new before a reset, and then to stop."
        ),
        examples=("holdover notice", "holdover notice --session 6be7601b | my-bot tell"),
        configure=_configure_notice,
        run=_run_notice,
    ),
}
