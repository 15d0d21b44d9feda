"""The five tools that agentmemory's skills call, under its names and with its replies."""

import json
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from holdover.compat import deleting, history, memories, search
from holdover.compat.values import Json
from holdover.mcp.calls import ADDS, READS, Name, ToolContext

MOST_CHARACTERS = 60_000  # Claude Code refuses a reply of over 25,000 tokens
ERASES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)

Reply = Annotated[CallToolResult, Json]
Listed = Annotated[str | list[str] | None, Field(description="A list, or text with commas.")]
Project = Annotated[Name | None, Field(description="A project's name or absolute path.")]


def register(server: MCPServer, tools: ToolContext) -> None:
    @server.tool(title="List sessions (agentmemory)", annotations=READS)
    def memory_sessions(
        context: Context,
        limit: int = 20,
        cwd: Annotated[Name | None, Field(description="Only the project in this folder.")] = None,
    ) -> Reply:
        """List recent sessions in agentmemory's format. To go on with earlier work, prefer resume."""
        with tools.call(context) as call:
            call.sync()
            return _reply(history.memory_sessions(call.holdover, limit, cwd and call.folder(cwd)))

    @server.tool(title="Search (agentmemory)", annotations=READS)
    def memory_recall(
        context: Context,
        query: str,
        limit: int = 10,
        format: Literal["full", "compact", "narrative"] = "full",
        token_budget: int | None = None,
        project: Project = None,
    ) -> Reply:
        """Search past sessions and saved memories, in agentmemory's format."""
        with tools.call(context) as call:
            call.sync()
            return _reply(search.memory_recall(call.holdover, query, limit, format, token_budget, project))

    @server.tool(title="Search or expand (agentmemory)", annotations=READS)
    def memory_smart_search(
        context: Context,
        query: str | None = None,
        expandIds: Listed = None,
        limit: int = 10,
        project: Project = None,
    ) -> Reply:
        """Search past sessions and saved memories, with short results in agentmemory's format; or get the
        whole of the results whose ids are in expandIds.
        """
        ids = ",".join(expandIds) if isinstance(expandIds, list) else expandIds
        with tools.call(context) as call:
            call.sync()
            return _reply(search.memory_smart_search(call.holdover, query, ids, limit, project))

    @server.tool(title="Save a memory (agentmemory)", annotations=ADDS)
    def memory_save(
        context: Context,
        content: str,
        type: str | None = None,
        concepts: Listed = None,
        files: Listed = None,
        project: Project = None,
        agentId: str | None = None,
    ) -> Reply:
        """Save a lasting memory, with agentmemory's arguments. Otherwise prefer remember."""
        with tools.call(context) as call:
            call.sync()  # a project is known by its sessions
            here = None if call.remote else "."
            saved = memories.memory_save(
                call.holdover, content, type, concepts, files, project, agentId, here
            )
            return _reply(saved)

    @server.tool(title="Erase memories (agentmemory)", annotations=ERASES)
    def memory_governance_delete(
        context: Context, memoryIds: str | list[str], reason: str | None = None
    ) -> Reply:
        """Erase memories and observations for good, by the ids that memory_smart_search gave. Show the user
        what will go, and get their yes first.
        """
        with tools.call(context) as call:
            return _reply(deleting.memory_governance_delete(call.holdover, memoryIds, reason))


def _reply(data: Json) -> CallToolResult:
    """Its clients parse the text as JSON. A list that is too long loses its end."""
    items = data.get("sessions") or data.get("results") or []
    total = len(items)
    while len(text := json.dumps(data, ensure_ascii=False)) > MOST_CHARACTERS and items:
        items.pop()
        data.pop("text", None)  # it repeats the results
        note = f"Only the first {len(items)} of {total} fit; name a project or folder, or ask for fewer."
        data |= {"truncated": True, "note": note}
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=data)
