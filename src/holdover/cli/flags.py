"""Flags and resets: `flag`, `reset`, `tick` and `watch`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.command import Command, add_subcommand
from holdover.cli.syncing import check_folder
from holdover.errors import UsageError
from holdover.model import Flag
from holdover.reports import Delivery, Reset

_WORDS = {"pending": "not sent yet, and will be retried", "held": "held back"}


def _configure_flag(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(metavar="ACTION")
    setting = add_subcommand(actions, "set", "write a flag, then do its `before` actions", action=_set)
    setting.add_argument("name", metavar="NAME")
    setting.add_argument("--next", metavar="TEXT", help="the next step, for the brief")
    setting.add_argument("--data", metavar="K=V", action="append", default=[], help="a detail; repeatable")
    add_subcommand(actions, "list", "list the flags that are set (the default)", action=_list)
    clearing = add_subcommand(actions, "clear", "delete a flag without firing it", action=_clear)
    clearing.add_argument("name", metavar="NAME")
    summary = "do the `after` actions now, and retry what was not sent"
    firing = add_subcommand(actions, "fire", summary, action=_fire)
    firing.add_argument("name", metavar="NAME", nargs="?", help="only this flag")
    for each in (setting, clearing, firing):
        each.add_argument("--cwd", metavar="DIR", help="the project, for a flag that belongs to one")


def _run_flag(holdover: Holdover, arguments: Namespace) -> int:
    return arguments.action(holdover, arguments) or 0


def _set(holdover: Holdover, arguments: Namespace) -> None:
    data, earlier = dict(map(_pair, arguments.data)), holdover.outbox()
    check_folder(holdover, arguments.cwd)
    flag = holdover.set_flag(arguments.name, next=arguments.next, data=data, cwd=arguments.cwd)
    _report_outbox(holdover, earlier, quiet=arguments.json)
    _answer(arguments, flag, f"{flag.name} is set, in {flag.path}. You can go on.")


def _list(holdover: Holdover, arguments: Namespace) -> None:
    flags = holdover.flags()
    for problem in holdover.flag_problems():
        terminal.warn(problem)
    _answer(arguments, flags, "\n".join(map(_line, flags)) or "No flag is set.")


def _clear(holdover: Holdover, arguments: Namespace) -> None:
    name = arguments.name
    flags = holdover.clear_flag(name, cwd=arguments.cwd)
    _answer(arguments, flags, f"Cleared {name}." if flags else f"{name} is not set here.")


def _fire(holdover: Holdover, arguments: Namespace) -> int:
    earlier = holdover.outbox()
    flags = holdover.fire_flags(arguments.name, cwd=arguments.cwd)
    _answer(arguments, flags, "\n".join(f"Fired {flag.name}." for flag in flags) or "No flag fired.")
    return int(not _report_outbox(holdover, earlier, quiet=arguments.json))


def _answer(arguments: Namespace, value: object, text: str) -> None:
    if arguments.json:
        terminal.print_json(value)
    else:
        terminal.say(text)


def _report_outbox(holdover: Holdover, earlier: list[Delivery], *, quiet: bool) -> bool:
    """Say what the outbox has done since `earlier`. False if something failed."""
    changed = [each for each in holdover.outbox() if each not in earlier]
    for each in changed:
        what = f"{each.flag}: " + (f"message to {each.contact}" if each.contact else f"{each.phase} command")
        if each.state != "done":
            state = _WORDS.get(each.state, each.state)
            terminal.warn(f"{what}: {state}: {each.error}" if each.error else f"{what}: {state}")
        elif not quiet:
            terminal.say(f"{what}: {'sent' if each.contact else 'done'}")
    return not any(each.state == "failed" for each in changed)


def _pair(given: str) -> tuple[str, str]:
    key, equals, value = given.partition("=")
    if not (equals and key.strip()):
        raise UsageError(f"--data takes K=V, such as phase=2, not {given[:80]!r}")
    return key.strip(), value


def _line(flag: Flag) -> str:
    whose = ", ".join(filter(None, (flag.project, flag.agent, flag.chat)))
    parts = (flag.name, flag.set_at, "stale" if flag.stale else None, whose and f"for {whose}")
    details = (*(f"{key}={value}" for key, value in flag.data.items()), flag.next and f"next: {flag.next}")
    return "  ".join(" ".join(part.split()) for part in (*parts, *details) if part)


def _configure_reset(parser: ArgumentParser) -> None:
    parser.add_argument("--in", dest="delay", metavar="DURATION", help="how soon you will reset, such as 2m")
    parser.add_argument("--session", metavar="ID", help="by default your own, or the project's latest")
    parser.add_argument("--cwd", metavar="DIR", help="the project; by default the current folder")


def _run_reset(holdover: Holdover, arguments: Namespace) -> int:
    session, cwd, delay = arguments.session, arguments.cwd, arguments.delay
    holdover.sync_recent(cwd, session=session)
    earlier = holdover.outbox()
    flag = holdover.reset(session, delay=0 if delay is None else delay, cwd=cwd)
    _report_outbox(holdover, earlier, quiet=arguments.json)
    if arguments.json:
        terminal.print_json(flag)
        return 0
    command = holdover.reset_command(session, cwd=cwd)
    how = f"type this into the agent: {command}" if command else "start a new session in the agent."
    terminal.say(f"{flag.name} is set, in {flag.path}.\n{f'In {delay}' if delay else 'Now'}, {how}")
    return 0


def _run_tick(holdover: Holdover, arguments: Namespace) -> int:
    steps = holdover.tick()
    if arguments.json:
        terminal.print_json(steps)
    elif not steps and terminal.is_terminal():  # cron mails whatever is printed
        terminal.say("Nothing is due.")
    for step in steps:
        _show_step(step, quiet=arguments.json)
    return int(any(step.error for step in steps))


def _show_step(step: Reset, *, quiet: bool) -> None:
    who = f"{step.session.agent} {step.session.short_id}"
    if not quiet:
        terminal.say(f"{who}: {step.step} ({step.reason}, due {step.due_at})")
    if step.error:
        terminal.warn(f"{who}: {step.error}")


def _run_watch(holdover: Holdover, arguments: Namespace) -> int:
    def tell(step: Reset) -> None:
        if arguments.json:
            terminal.print_json(step)
        _show_step(step, quiet=arguments.json)
        sys.stdout.flush()

    holdover.watch(tell, on_error=lambda error: terminal.warn(str(error)))
    return 0


COMMANDS = {
    "flag": Command(
        description=(
            "Hand a flag to the next session. What a flag does before and after is set in config.toml."
        ),
        examples=(
            "holdover flag set maintenance_mode",
            'holdover flag set migration_phase --data phase=2 --next "Backfill the orders"',
            "holdover flag list",
            "holdover flag clear migration_phase",
            "holdover flag fire",
        ),
        configure=_configure_flag,
        run=_run_flag,
    ),
    "reset": Command(
        description=(
            "Prepare a manual reset: set just_reset, notify, keep the session, and name the agent's "
            "own command."
        ),
        examples=("holdover reset", "holdover reset --in 2m"),
        configure=_configure_reset,
        run=_run_reset,
    ),
    "tick": Command(
        description="Apply the reset policy once, and retry the messages that wait. For a timer or cron.",
        examples=("holdover tick", "holdover tick --json"),
        run=_run_tick,
    ),
    "watch": Command(
        description=(
            "Keep applying the reset policy, until stopped. With --json it prints one value for each step."
        ),
        examples=("holdover watch",),
        run=_run_watch,
    ),
}
