"""`completion`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

import shtab

from holdover import agents, cli
from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.command import Command

_PATHS = {"DIR": shtab.DIRECTORY, "FILE": shtab.FILE, "PATH": shtab.FILE}


def _configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", metavar="SHELL", choices=("bash", "zsh", "fish"), help="the script's shell")


def _run(holdover: Holdover, arguments: argparse.Namespace) -> int:
    script = shtab.complete(_whole(), arguments.shell)
    if arguments.json:
        terminal.print_json(script)
    else:
        print(script)
    return 0


def _whole() -> argparse.ArgumentParser:
    """Every command in one parser, with what each kind of value may be."""
    root = argparse.ArgumentParser(prog="holdover")
    root.add_argument("--version", action="version", help="print the version")
    commands = root.add_subparsers()
    for name, listing in cli.COMMANDS.items():
        commands.add_parser(name, help=listing.summary, parents=[cli.parser(name)], add_help=False)
    for action in (action for parser in walk(root) for action in parser._actions):
        if action.metavar in ("A", "AGENT"):
            action.choices = list(agents.PACKAGES)
        elif action.metavar in _PATHS:
            vars(action)["complete"] = _PATHS[str(action.metavar)]
    return root


def walk(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    """A parser, then those of its subcommands. argparse has no public way to list its arguments."""
    yield parser
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for child in action.choices.values():
                yield from walk(child)


COMMANDS = {
    "completion": Command(
        description="Print a script that makes a shell complete Holdover's commands and options.",
        examples=(
            "mkdir -p ~/.local/share/bash-completion/completions",
            "holdover completion bash > ~/.local/share/bash-completion/completions/holdover",
            'holdover completion zsh > "${fpath[1]}/_holdover"',
            "holdover completion fish > ~/.config/fish/completions/holdover.fish",
        ),
        configure=_configure,
        run=_run,
    ),
}
