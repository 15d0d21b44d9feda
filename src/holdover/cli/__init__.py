"""The terminal's door. Each command is a module with `configure(parser)` and `run(holdover, arguments)`."""

from __future__ import annotations

import argparse
import errno
import os
import sys
from difflib import get_close_matches
from types import ModuleType
from typing import Any, NoReturn

from holdover.cli import terminal
from holdover.errors import HoldoverError, UsageError
from holdover.version import __version__

COMMANDS = {
    "resume": "the brief of the last session, checked against the repository (the default)",
    "sessions": "list this project's sessions, newest first",
    "search": "find sessions by what was said or done in them",
    "show": "print a session's events, or one with its neighbours",
    "sync": "index the agents' files now",
    "forget": "erase sessions from the store for good",
    "keep": "save what is new and durable in a session, as memories and skills",
    "notice": "print the notice that asks a live agent to save what it has learnt",
    "memory": "list, add, edit, review and forget memories",
    "skill": "list, show, add, approve and forget skills",
    "flag": "hand a flag to the next session",
    "reset": "prepare a manual reset",
    "tick": "apply the reset policy once",
    "watch": "keep applying the reset policy",
    "mcp": "serve MCP on stdio",
    "serve": "serve the HTTP API and MCP over HTTP",
    "export": "write the whole store to a file",
    "import": "read such a file, or an export of agentmemory's",
    "remote": "set up a team store on PostgreSQL",
    "push": "send sessions, memories and skills to the team store",
    "pull": "fetch them from it",
    "install": "wire the agents up, so that each new session starts briefed",
    "uninstall": "undo that",
    "doctor": "say what works and what to fix",
    "completion": "print a completion script for bash, zsh or fish",
    "hook": "what the agents call, with their payload on stdin",
}
FAILED, WRONG_USAGE, NEEDS_USER = 1, 2, 3


def run(argv: list[str]) -> int:
    terminal.prepare()
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
    except HoldoverError as error:
        terminal.warn(f"{error}{_way_out(error.__cause__, str(error))}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # piped into head, say
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        terminal.warn(f"{error.filename or 'output'}: {error.strerror or error}{_way_out(error)}")
        return FAILED
    return status


def _way_out(error: BaseException | None, said: str = "") -> str:
    """For any file that could not be written, such as a flag or a skill."""
    if not isinstance(error, OSError) or error.errno != errno.EROFS:
        return ""
    from holdover.store.database import IN_A_SANDBOX

    return "" if IN_A_SANDBOX in said else f"; {IN_A_SANDBOX}"


def _dispatch(argv: list[str]) -> int:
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
    from holdover.api import Holdover

    with Holdover() as holdover:
        status: int = _module(name).run(holdover, arguments)
    return status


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


def _module(name: str) -> ModuleType:
    __import__(f"{__name__}.{name}")
    return sys.modules[f"{__name__}.{name}"]


class Parser(argparse.ArgumentParser):
    """A command's parser, or a subcommand's, whose help ends on the module's examples of it."""

    def __init__(self, prog: str, **options: Any) -> None:
        _, name, *subcommand = prog.split()
        examples = [each for each in _module(name).EXAMPLES if not subcommand or f"{prog} " in f"{each} "]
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
    module = _module(name)
    built = Parser(f"holdover {name}", description=module.__doc__)
    module.configure(built)
    add_json(built)
    return built


def add_subcommand(subparsers: Any, name: str, summary: str, **defaults: object) -> argparse.ArgumentParser:
    built: argparse.ArgumentParser = subparsers.add_parser(name, help=summary, description=summary)
    built.set_defaults(**defaults)
    add_json(built)
    return built


def add_json(built: argparse.ArgumentParser) -> None:
    """A command with subcommands calls this on each of them, so that the flag may stand on either side."""
    built.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON value")


def overview() -> str:
    lines = "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())
    return (
        "usage: holdover [COMMAND] [OPTIONS]\n\nCarries an AI agent's work across the end of a session.\n\n"
        f"commands:\n{lines}\n\n`holdover COMMAND --help` tells more, and `holdover --version` the version."
    )


def _unknown(name: str) -> str:
    if close := get_close_matches(name, [*COMMANDS, "--version"], n=1):
        return f"unknown command {name!r}; did you mean {close[0]}?"
    return (
        f"unknown command {name!r}; `holdover --help` lists them, and `holdover resume QUERY` finds a session"
    )
