"""What a command is made of."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from holdover.api import Holdover

FAILED, WRONG_USAGE, NEEDS_USER = 1, 2, 3  # exit statuses


@dataclass(frozen=True)
class Command:
    description: str
    examples: tuple[str, ...]
    configure: Callable[[argparse.ArgumentParser], None] | None = None  # adds its arguments
    run: Callable[[Holdover, argparse.Namespace], int] | None = None  # `hook` has only its help here


def add_subcommand(subparsers: Any, name: str, summary: str, **defaults: object) -> argparse.ArgumentParser:
    built: argparse.ArgumentParser = subparsers.add_parser(name, help=summary, description=summary)
    built.set_defaults(**defaults)
    add_json(built)
    return built


def add_json(built: argparse.ArgumentParser) -> None:
    """A command with subcommands calls this on each of them, so that the flag may stand on either side."""
    built.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON value")


def add_project(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--cwd", metavar="DIR", default=".", help="the project's folder (default: the current one)"
    )
    where.add_argument("--all", action="store_true", help="every project")


def add_limit(parser: argparse.ArgumentParser, default: int, things: str) -> None:
    about = f"at most so many {things}; 0 for all (default: %(default)s)"
    parser.add_argument("--limit", metavar="N", type=int, default=default, help=about)
