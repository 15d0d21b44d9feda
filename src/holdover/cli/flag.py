"""Hand a flag to the next session. What a flag does before and after is set in config.toml."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import add_subcommand, terminal
from holdover.cli.source import check_folder
from holdover.errors import UsageError
from holdover.model import Delivery, Flag

EXAMPLES = (
    "holdover flag set maintenance_mode",
    'holdover flag set migration_phase --data phase=2 --next "Backfill the orders"',
    "holdover flag list",
    "holdover flag clear migration_phase",
    "holdover flag fire",
)
_WORDS = {"pending": "not sent yet, and will be retried", "held": "held back"}


def configure(parser: ArgumentParser) -> None:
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


def run(holdover: Holdover, arguments: Namespace) -> int:
    return arguments.action(holdover, arguments) or 0


def _set(holdover: Holdover, arguments: Namespace) -> None:
    data, earlier = dict(map(_pair, arguments.data)), holdover.outbox()
    check_folder(holdover, arguments.cwd)
    flag = holdover.set_flag(arguments.name, next=arguments.next, data=data, cwd=arguments.cwd)
    report(holdover, earlier, quiet=arguments.json)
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
    return int(not report(holdover, earlier, quiet=arguments.json))


def _answer(arguments: Namespace, value: object, text: str) -> None:
    if arguments.json:
        terminal.print_json(value)
    else:
        terminal.say(text)


def report(holdover: Holdover, earlier: list[Delivery], *, quiet: bool) -> bool:
    """Say what the outbox has done since `earlier`. False if something failed."""
    changed = [each for each in holdover.outbox() if each not in earlier]
    for each in changed:
        what = f"{each.flag}: " + (f"message to {each.contact}" if each.contact else f"{each.phase} command")
        if each.state != "done":
            terminal.warn(
                f"{what}: {_WORDS.get(each.state, each.state)}" + f": {each.error}" * bool(each.error)
            )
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
    parts = (flag.name, flag.set_at, "stale" * flag.stale, whose and f"for {whose}")
    details = (*(f"{key}={value}" for key, value in flag.data.items()), flag.next and f"next: {flag.next}")
    return "  ".join(" ".join(part.split()) for part in (*parts, *details) if part)
