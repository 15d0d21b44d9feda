"""`memory` and its subcommands."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal
from holdover.cli.command import Command, add_subcommand
from holdover.cli.sharing import warn_of_unsent_forgetting
from holdover.cli.syncing import check_folder, read_source
from holdover.errors import UsageError
from holdover.keep.records import KINDS
from holdover.model import Memory
from holdover.reports import Exchanged

Step = tuple[str, Callable[[str], Memory], str]  # what to report, what to do, and to which id
CWD = "the project; by default the current folder"


def _configure(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_list, cwd=None, all=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, action: Callable[[Holdover, Namespace], None], summary: str) -> ArgumentParser:
        return add_subcommand(commands, name, summary, action=action)

    add = command("list", _list, "the active memories that apply here (the default)").add_argument
    add("--cwd", metavar="DIR", help=CWD)
    add("--all", action="store_true", help="every memory, in any state and of any project")
    add = command("add", _add, "save a memory").add_argument
    add("text", metavar="TEXT", help="one sentence, in quotes")
    add("--cwd", metavar="DIR", help=CWD)
    add("--global", dest="is_global", action="store_true", help="for every project")
    add("--kind", choices=KINDS, default="fact", help="fact by default")
    add("--session", metavar="ID", help="the session that it comes from, whose project or chat it belongs to")
    add("--replaces", metavar="ID", help="a memory that no longer holds")
    add("--pin", action="store_true", help="always tell it, before any other")
    add = command("edit", _edit, "change a memory's text or kind").add_argument
    add("id", metavar="ID")
    add("text", metavar="TEXT", nargs="?", help="the new text")
    add("--kind", choices=KINDS, help="the new kind")
    command("pin", _pin, "always tell a memory, before any other").add_argument("id", metavar="ID")
    command("unpin", _unpin, "let a memory take its turn with the others").add_argument("id", metavar="ID")
    command("forget", _forget, "erase memories for good").add_argument("ids", metavar="ID", nargs="+")
    command("history", _history, "what has happened to a memory").add_argument("id", metavar="ID")
    add = command("review", _review, "accept or reject the proposals; in a pipe, list them").add_argument
    add("--cwd", metavar="DIR", help=CWD)
    add("--all", action="store_true", help="those of every project and chat")
    add("--accept", metavar="ID", nargs="+", action="extend", default=[], help="make these active")
    add("--reject", metavar="ID", nargs="+", action="extend", default=[], help="erase these proposals")
    _configure_files(commands)


def _run(holdover: Holdover, arguments: Namespace) -> int:
    return arguments.action(holdover, arguments) or 0


def print_memories(memories: Sequence[Memory], *, places: bool = False) -> None:
    for memory in memories:
        place = f"chat {memory.chat}" if memory.chat else memory.project if places else None
        about = [memory.kind, memory.state if memory.state != "active" else None, place]
        about.append(None if memory.project else "global")
        about.append("pinned" if memory.pinned else None)
        if source := memory.source:
            about.append(f"from {source.session}#{source.at}" if source.at else f"from {source.session}")
        print(f"{terminal.styled(memory.short_id, 'cyan')}  {terminal.styled(_line(memory.text), None)}")
        for later in memory.doubts:
            print(" " * 10 + terminal.styled(f'but later you said: "{_line(later)}"', None))
        print(" " * 10 + terminal.styled(" · ".join(filter(None, about)), "dim"))


def _line(text: str) -> str:
    return " ".join(text.split())


def _report(arguments: Namespace, done: str, memory: Memory) -> None:
    if arguments.json:
        terminal.print_json(memory)
    else:
        terminal.say(f"{done} {memory.short_id}: {_line(memory.text)}")


@contextmanager
def _naming_the_superseded(holdover: Holdover, arguments: Namespace) -> Iterator[None]:
    active = {memory.id for memory in holdover.memories(all=True) if memory.state == "active"}
    yield
    for memory in [] if arguments.json else holdover.memories(all=True):
        if memory.id in active and memory.state == "superseded":
            terminal.say(f"It supersedes {memory.short_id}: {_line(memory.text)}")


def _list(holdover: Holdover, arguments: Namespace) -> None:
    read_source(holdover, None)
    found = holdover.memories(arguments.cwd, all=arguments.all)
    if arguments.json:
        terminal.print_json(found)
        return
    print_memories(found, places=arguments.all)
    if not found:
        terminal.say("No memories yet. `holdover memory add TEXT` saves one.")
    if any(memory.doubts and memory.project for memory in found):
        terminal.say(
            "To settle a doubt: `holdover memory forget ID`, or `review --accept ID` if it still holds."
        )
    if any(memory.doubts and not memory.project for memory in found):
        terminal.say("What you said later in this project does not change a global memory in the others.")
    if not arguments.all and (waiting := holdover.memories(arguments.cwd, state="proposed")):
        terminal.say(f"{plural(len(waiting), 'proposal')} to look at: `holdover memory review`.")


def _add(holdover: Holdover, arguments: Namespace) -> None:
    read_source(holdover, arguments.session)
    check_folder(holdover, None if arguments.is_global else arguments.cwd)
    options = {name: getattr(arguments, name) for name in ("cwd", "is_global", "kind", "session", "replaces")}
    with _naming_the_superseded(holdover, arguments):
        memory = holdover.remember(arguments.text, pin=arguments.pin, **options)
        history = [
            change.action for change in holdover.memory_history(memory.id) if change.action != "pinned"
        ]
        _report(arguments, "Already known as" if history[-1] == "restated" else "Saved", memory)


def _edit(holdover: Holdover, arguments: Namespace) -> None:
    if arguments.text is None and not arguments.kind:
        raise UsageError("give the memory's new text, or --kind")
    with _naming_the_superseded(holdover, arguments):
        _report(arguments, "Changed", holdover.edit_memory(arguments.id, arguments.text, kind=arguments.kind))


def _pin(holdover: Holdover, arguments: Namespace) -> None:
    with _naming_the_superseded(holdover, arguments):
        _report(arguments, "Pinned", holdover.pin_memory(arguments.id))


def _unpin(holdover: Holdover, arguments: Namespace) -> None:
    _report(arguments, "Unpinned", holdover.unpin_memory(arguments.id))


def _forget(holdover: Holdover, arguments: Namespace) -> None:
    _each(holdover, arguments, [("Forgot", holdover.forget_memory, name) for name in arguments.ids])
    warn_of_unsent_forgetting(holdover)


def _each(holdover: Holdover, arguments: Namespace, steps: list[Step]) -> None:
    for _, _, name in steps:  # a mistyped id stops it before anything has changed
        holdover.memory_history(name)
    changed = []
    for done, step, name in dict.fromkeys(steps):
        changed.append(step(name))
        if not arguments.json:
            _report(arguments, done, changed[-1])
    if arguments.json:
        terminal.print_json(changed)


def _history(holdover: Holdover, arguments: Namespace) -> None:
    changes = holdover.memory_history(arguments.id)
    if arguments.json:
        terminal.print_json(changes)
        return
    for change in changes:
        by = f" (by {change.by[:8]})" if change.by else ""
        terminal.say(f"{change.time}  {change.action:<10}  {_line(change.text)}{by}".rstrip())


def _review(holdover: Holdover, arguments: Namespace) -> None:
    if arguments.accept or arguments.reject:
        steps: list[Step] = [("Accepted", holdover.accept_memory, name) for name in arguments.accept]
        steps += [("Rejected", holdover.reject_memory, name) for name in arguments.reject]
        with _naming_the_superseded(holdover, arguments):
            _each(holdover, arguments, steps)
        return
    read_source(holdover, None)
    found = holdover.memories(arguments.cwd, all=arguments.all, state="proposed")
    waiting = [memory for memory in reversed(found) if memory.state == "proposed"]
    if arguments.json:
        terminal.print_json(waiting)
    elif not waiting:
        terminal.say("No proposals are waiting.")
    elif sys.stdin.isatty():
        _ask(holdover, waiting, places=arguments.all)
    else:
        for memory in waiting:
            _print_proposal(holdover, memory, places=arguments.all)
        terminal.say("`holdover memory review --accept ID… --reject ID…` decides.")


def _print_proposal(holdover: Holdover, memory: Memory, *, places: bool) -> None:
    print_memories([memory], places=places)
    for other in holdover.memories(all=True) if memory.replaces else ():
        if other.id == memory.replaces:
            terminal.say(f"          would supersede: {_line(other.text)}")


def _ask(holdover: Holdover, waiting: list[Memory], *, places: bool) -> None:
    for memory in waiting:
        _print_proposal(holdover, memory, places=places)
        print("Keep it? [y]es, [n]o, [e]dit, [q]uit, Enter to skip: ", end="", flush=True)
        answer = sys.stdin.readline().lower().lstrip(" ")[:1]
        if answer == "e":
            print("New text: ", end="", flush=True)
            if not (text := sys.stdin.readline().strip()):
                continue
            holdover.edit_memory(memory.id, text)
        if answer in ("y", "e"):
            holdover.accept_memory(memory.id)
        elif answer == "n":
            holdover.reject_memory(memory.id)
        elif answer in ("q", ""):
            return


def _configure_files(subparsers: Any) -> None:
    summary = "write the memories that apply here as Markdown, or into an agent's own memory"
    add = add_subcommand(subparsers, "export", summary, action=_export).add_argument
    add("file", metavar="FILE", nargs="?", help="a Markdown file; by default stdout")
    add("--agent", metavar="A", help="add them to this agent's own memory files")
    add("--cwd", metavar="DIR", help="those that apply in this folder")
    add("--yes", action="store_true", help="even if the agent is set to ask before a write")
    summary = "add the memories in a Markdown file, or in an agent's own memory"
    read = add_subcommand(subparsers, "import", summary, action=_import)
    add = read.add_argument
    add("file", metavar="FILE", nargs="?", help="each list item or paragraph is one memory")
    add("--agent", metavar="A", help="this agent's own memory; it becomes global, without --cwd")
    add = read.add_mutually_exclusive_group().add_argument
    add("--cwd", metavar="DIR", help="for this folder's project")
    add("--global", dest="is_global", action="store_true", help="for every project")


def _export(holdover: Holdover, arguments: Namespace) -> int:
    file = None if arguments.file == "-" else arguments.file
    done = holdover.export_memories(file, agent=arguments.agent, cwd=arguments.cwd, approved=arguments.yes)
    return _report_exchange(arguments, done, "Exported", "to")


def _import(holdover: Holdover, arguments: Namespace) -> int:
    check_folder(holdover, arguments.cwd)
    done = holdover.import_memories(
        arguments.file, agent=arguments.agent, cwd=arguments.cwd, is_global=arguments.is_global
    )
    return _report_exchange(arguments, done, "Imported", "from")


def _report_exchange(arguments: Namespace, done: Exchanged, verb: str, side: str) -> int:
    for skipped in done.skipped:
        terminal.warn(f"skipped “{terminal.fitted(' '.join(skipped.text.split()), 60)}”: {skipped.reason}")
    if arguments.json:
        terminal.print_json(done)
    elif done.text is not None:
        terminal.say(done.text.rstrip())
    else:
        count = f"{len(done.memories)} {'memory' if len(done.memories) == 1 else 'memories'}"
        place = f" {side} {' and '.join(done.paths)}" if done.paths else ""
        known = f"; {done.known} already there" if done.known else ""
        terminal.say(f"{verb} {count}{place}{known}.")
    return int(bool(done.skipped) and not (done.memories or done.known))


COMMANDS = {
    "memory": Command(
        description="What was kept: preferences, corrections, facts and lessons, for one project or for all.",
        examples=(
            'holdover memory add "Use uv, never pip" --kind preference --global',
            "holdover memory list --all",
            "holdover memory review",
            'holdover memory edit 3eaa4f8c "Use uv, never pip or poetry"',
            "holdover memory pin 3eaa4f8c",
            "holdover memory unpin 3eaa4f8c",
            "holdover memory history 3eaa4f8c",
            "holdover memory forget 3eaa4f8c",
            "holdover memory export memories.md",
            "holdover memory import memories.md --global",
        ),
        configure=_configure,
        run=_run,
    ),
}
