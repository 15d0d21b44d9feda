"""The command line. A command is listed in `COMMANDS` here, and defined in the module of its feature."""

from __future__ import annotations

import argparse
import errno
import os
import sys
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.command import FAILED, WRONG_USAGE, Command, add_json
from holdover.errors import HoldoverError, UsageError
from holdover.store.database import IN_A_SANDBOX
from holdover.system.text import closest
from holdover.version import __version__


class Listing(NamedTuple):
    module: str  # in this package; only that of the command that runs is loaded
    summary: str


COMMANDS = {
    "resume": Listing("resume", "the brief of the latest work, checked against the repository (the default)"),
    "threads": Listing("threads", "list this project's pieces of work, the latest first"),
    "thread": Listing("threads", "mark a thread done or open, rename, join or split it"),
    "note": Listing("note", "leave a handoff on a thread; list or forget notes"),
    "sessions": Listing("sessions", "list this project's sessions, newest first"),
    "search": Listing("search", "find sessions by what was said or done in them"),
    "log": Listing("history", "what was done, by day and thread"),
    "why": Listing("history", "the work that changed a file or wrote a line, and its reasons"),
    "show": Listing("sessions", "print a session's events, or one with its neighbours"),
    "sync": Listing("sessions", "index the agents' files now"),
    "forget": Listing("sessions", "erase sessions from the store for good"),
    "keep": Listing("keep", "save what is new and durable in a session, as memories and skills"),
    "notice": Listing("keep", "print the notice that asks a live agent to save what it has learnt"),
    "memory": Listing("memory", "list, add, edit, review and forget memories"),
    "skill": Listing("skill", "list, show, add, approve and forget skills"),
    "flag": Listing("flags", "hand a flag to the next session"),
    "reset": Listing("flags", "prepare a manual reset"),
    "tick": Listing("flags", "apply the reset policy once"),
    "watch": Listing("flags", "keep applying the reset policy"),
    "mcp": Listing("mcp", "serve MCP on stdio"),
    "serve": Listing("serve", "serve the HTTP API and MCP over HTTP"),
    "export": Listing("sharing", "write the whole store to a file"),
    "import": Listing("sharing", "read such a file, or an export of agentmemory's"),
    "remote": Listing("sharing", "set up a team store on PostgreSQL"),
    "push": Listing("sharing", "send sessions, memories and skills to the team store"),
    "pull": Listing("sharing", "fetch them from it"),
    "demo": Listing("demo", "the brief of a made-up week, touching nothing of yours"),
    "install": Listing("install", "wire the agents up, so that each new session starts briefed"),
    "uninstall": Listing("install", "undo that"),
    "doctor": Listing("install", "say what works and what to fix"),
    "completion": Listing("completion", "print a completion script for bash, zsh or fish"),
    "hook": Listing("install", "what the agents call, with their payload on stdin"),
}


def run(argv: list[str]) -> int:
    terminal.prepare()
    try:
        with Holdover() as holdover:
            status = run_with(holdover, argv)
        sys.stdout.flush()
    except HoldoverError as error:
        terminal.warn(f"{error}{_way_out(error.__cause__, str(error))}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if _is_broken_pipe(error):  # piped into head, say
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        terminal.warn(f"{error.filename or 'output'}: {error.strerror or error}{_way_out(error)}")
        return FAILED
    return status


def _is_broken_pipe(error: OSError) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (is_invalid and not sys.stdout.isatty())


def _way_out(error: BaseException | None, said: str = "") -> str:
    """For any file that could not be written, such as a flag or a skill."""
    if not isinstance(error, OSError) or error.errno != errno.EROFS:
        return ""
    return "" if IN_A_SANDBOX in said else f"; {IN_A_SANDBOX}"


def run_with(holdover: Holdover, argv: list[str]) -> int:
    name, *rest = _in_order(argv)
    if name == "--version":
        print(f'{{"version": "{__version__}"}}' if "--json" in rest else f"holdover {__version__}")
        return 0
    if name == "--help":
        terminal.say(overview())
        return 0
    if name not in COMMANDS:
        raise UsageError(_unknown(name))
    arguments, extra = parser(name).parse_known_args(rest, argparse.Namespace(json=False))
    if extra:  # argparse would blame the command, not its subcommand
        arguments.parser.error(f"unrecognized arguments: {' '.join(extra)}")
    command = _command(name)
    if command.run is None:
        raise UsageError(f"`{name}` must be the first argument")
    return command.run(holdover, arguments)


def _in_order(argv: list[str]) -> list[str]:
    """The arguments with the command first, and the default command or subcommand spelt out."""
    match argv:
        case ["-h" | "--help" | "help", name, *rest] if not name.startswith("-"):
            return [name, *rest, "--help"]
        case ["-h" | "--help" | "help", *_]:
            return ["--help"]
        case ["--json", name, *rest] if name in COMMANDS or name == "--version":
            return [name, "--json", *rest]
        case ["memory" | "skill" as name, "--all" | "--cwd", *_]:
            return [name, "list", *argv[1:]]
        case [name, *_] if name == "--version" or not name.startswith("-"):
            return argv
        case _:
            return ["resume", *argv]


def _command(name: str) -> Command:
    command: Command = import_module(f"{__name__}.{COMMANDS[name].module}").COMMANDS[name]
    return command


class Parser(argparse.ArgumentParser):
    """A command's parser, or a subcommand's, whose help ends on the command's examples of it."""

    def __init__(self, prog: str, **options: Any) -> None:
        _, name, *subcommand = prog.split()
        examples = [each for each in _command(name).examples if not subcommand or f"{prog} " in f"{each} "]
        super().__init__(
            prog,
            epilog="examples:\n" + "\n".join(f"  {example}" for example in examples),
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(
                prog, width=min(terminal.width(), 100) - 2
            ),
            allow_abbrev=False,
            **options,
        )
        self.set_defaults(parser=self)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def parser(name: str) -> argparse.ArgumentParser:
    """One command's parser. Building them all would slow every run."""
    command = _command(name)
    built = Parser(f"holdover {name}", description=command.description)
    if command.configure:
        command.configure(built)
    add_json(built)
    return built


def overview() -> str:
    lines = "\n".join(f"  {name:<10} {listing.summary}" for name, listing in COMMANDS.items())
    return (
        "usage: holdover [COMMAND] [OPTIONS]\n\nCarries an AI agent's work across the end of a session.\n\n"
        f"commands:\n{lines}\n\n`holdover COMMAND --help` tells more, and `holdover --version` the version."
    )


def _unknown(name: str) -> str:
    if close := closest(name, [*COMMANDS, "--version"]):
        return f"unknown command {name!r}; did you mean {close}?"
    return (
        f"unknown command {name!r}; `holdover --help` lists them, and `holdover resume QUERY` finds a session"
    )
