"""Serve MCP on stdin and stdout, until the client closes them. `holdover install` registers this command."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover

EXAMPLES = ("holdover mcp", "holdover mcp --agent codex")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent", metavar="A", help="the agent that starts it, which helps to tell the calling session"
    )


def run(holdover: Holdover, arguments: Namespace) -> int:
    from holdover.mcp import McpServer

    McpServer(holdover, agent=arguments.agent).run()
    return 0
