"""The tools that ask the history: log and why."""

import os
from dataclasses import replace
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from holdover.brief import for_agent
from holdover.mcp.calls import READS, Call, Name, ToolContext, reply
from holdover.mcp.shapes import shape
from holdover.reports import Log, Why

MOST_SESSIONS, MOST_THREADS = 100, 20


def register(server: MCPServer, tools: ToolContext) -> None:
    @server.tool(title="Tell what was done", annotations=READS)
    def log(
        context: Context,
        since: Annotated[Name | None, Field(description='"yesterday", "3 days ago" or 2026-03-31.')] = None,
        before: Annotated[Name | None, Field(description="Until this date begins.")] = None,
        cwd: Annotated[Name | None, Field(description="The project's folder, as an absolute path.")] = None,
        all: Annotated[bool, Field(description="Every project's.")] = False,
        limit: Annotated[int, Field(description="How many sessions.", ge=1, le=MOST_SESSIONS)] = 25,
    ) -> Annotated[CallToolResult, shape(Log)]:
        """Tell what the user did with any agent, by day and thread: requests, results, commits, pull requests
        and what is still open. Use it on "what did I do yesterday", or for a stand-up message. By default
        it covers the last seven days of work.
        """
        with tools.call(context) as call:
            folder = call.project(cwd, everywhere=all)
            call.only_reads()
            call.sync()
            found = call.holdover.log(folder, since=since, before=before, limit=limit)
        found = replace(found, text=_wrapped(call, found.text))
        return reply(found, found.text)

    @server.tool(title="Tell why a file was changed", annotations=READS)
    def why(
        context: Context,
        path: Annotated[Name, Field(description="A file, or PATH:LINE.")],
        line: Annotated[int | None, Field(description="Only this line of it.", ge=1, le=10**9)] = None,
        cwd: Annotated[Name | None, Field(description="Where a relative path starts.")] = None,
        limit: Annotated[int, Field(description="How many threads.", ge=1, le=MOST_THREADS)] = 5,
    ) -> Annotated[CallToolResult, shape(Why)]:
        """Tell the earlier work that changed a file or wrote a line: the request, the reasons given, the dead
        ends and the commit. Use it on "why is this so", and before undoing code whose purpose is unclear.
        """
        with tools.call(context) as call:
            folder = call.folder(cwd, needed=not os.path.isabs(path))
            call.only_reads()
            call.sync()
            found = call.holdover.why(path, line, cwd=folder, limit=limit)
        found = replace(found, text=_wrapped(call, found.text))
        return reply(found, found.text)


def _wrapped(call: Call, text: str) -> str:
    return for_agent.wrap(" ".join([for_agent.HISTORY, *call.holdover.context.notes]), text)
