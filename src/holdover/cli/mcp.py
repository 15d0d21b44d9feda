"""`mcp`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli.command import Command
from holdover.mcp import McpServer


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent", metavar="A", help="the agent that starts it, which helps to tell the calling session"
    )


def _run(holdover: Holdover, arguments: Namespace) -> int:
    McpServer(holdover, agent=arguments.agent).run()
    return 0


COMMANDS = {
    "mcp": Command(
        description=(
            "Serve MCP on stdin and stdout, until the client closes them. `holdover install` "
            "registers this command."
        ),
        examples=("holdover mcp", "holdover mcp --agent codex"),
        configure=_configure,
        run=_run,
    ),
}
