"""Hand a flag to the next session. What a flag does before and after is set in config.toml."""

from __future__ import annotations

from holdover.cli import add_json, terminal
from holdover.errors import UsageError
from holdover.handoff import sender

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from holdover.api import Holdover
    from holdover.handoff.records import Delivery, Flag

EXAMPLES = (
    "holdover flag set maintenance_mode",
    'holdover flag set migration_phase --data phase=2 --next "Backfill the orders"',
    "holdover flag list",
    "holdover flag clear migration_phase",
    "holdover flag fire",
)
_WORDS = {"pending": "not sent yet, and will be retried", "held": "held back"}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    setting = actions.add_parser("set", help="write a flag, then do its `before` actions")
    setting.add_argument("name", metavar="NAME")
    setting.add_argument("--next", metavar="TEXT", help="the next step, for the brief")
    setting.add_argument("--data", metavar="K=V", action="append", default=[], help="a detail; repeatable")
    listing = actions.add_parser("list", help="list the flags that are set (the default)")
    clearing = actions.add_parser("clear", help="delete a flag without firing it")
    clearing.add_argument("name", metavar="NAME")
    firing = actions.add_parser("fire", help="do the `after` actions now, and retry what was not sent")
    firing.add_argument("name", metavar="NAME", nargs="?", help="only this flag")
    for each in (setting, clearing, firing):
        each.add_argument("--cwd", metavar="DIR", help="the project, for a flag that belongs to one")
    for each in (setting, listing, clearing, firing):
        add_json(each)


def run(holdover: Holdover, arguments: Namespace) -> int:
    action, earlier = arguments.action, holdover.outbox() if arguments.action in ("set", "fire") else []
    if action == "set":
        data = dict(map(_pair, arguments.data))
        flag = holdover.set_flag(arguments.name, next=arguments.next, data=data, cwd=arguments.cwd)
        report(holdover, earlier, quiet=arguments.json)
        if arguments.json:
            terminal.print_json(flag)
        else:
            terminal.say(f"{flag.name} is set, in {flag.path}. You can go on.")
        return 0
    if action == "fire":
        flags = holdover.fire_flags(arguments.name, cwd=arguments.cwd)
        lines = [f"Fired {flag.name}." for flag in flags] or ["No flag fired."]
    elif action == "clear":
        flags = holdover.clear_flag(arguments.name, cwd=arguments.cwd)
        lines = [f"Cleared {arguments.name}." if flags else f"{arguments.name} is not set here."]
    else:
        flags = holdover.flags()
        lines = [_line(flag) for flag in flags] or ["No flag is set."]
    if arguments.json:
        terminal.print_json(flags)
    else:
        terminal.say("\n".join(lines))
    return int(action == "fire" and not report(holdover, earlier, quiet=arguments.json))


def report(holdover: Holdover, earlier: list[Delivery], *, quiet: bool) -> bool:
    """Say what the outbox has done since `earlier`, and see to retries. False if something failed."""
    changed = [each for each in holdover.outbox() if each not in earlier]
    for each in changed:
        what = f"{each.flag}: " + (f"message to {each.contact}" if each.contact else f"{each.phase} command")
        if each.state != "done":
            terminal.warn(
                f"{what}: {_WORDS.get(each.state, each.state)}" + f": {each.error}" * bool(each.error)
            )
        elif not quiet:
            terminal.say(f"{what}: {'sent' if each.contact else 'done'}")
    if any(each.state == "pending" for each in changed):
        sender.request(holdover.places.data)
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
