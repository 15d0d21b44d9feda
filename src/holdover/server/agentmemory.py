"""agentmemory's routes: those that its skills, hook scripts and MCP shim use."""

import json
from dataclasses import replace
from typing import Any

from starlette.requests import Request

from holdover.api import Holdover
from holdover.compat import commits, deleting, history, memories, observing, search
from holdover.compat.values import Json
from holdover.errors import UsageError
from holdover.server.table import Function, Route
from holdover.version import __version__

PREFIX = "/agentmemory"
ALIVE = {
    "status": "ok",
    "service": "agentmemory",
    "viewerPort": None,
    "viewerSkipped": True,
    "streamsPort": None,
}

TOOLS = {
    tool.__name__: Function(tool, lenient=True)
    for tool in (
        history.memory_sessions,
        search.memory_recall,
        search.memory_smart_search,
        memories.memory_save,
        deleting.memory_governance_delete,
        history.memory_export,
        memories.memory_audit,
        memories.memory_lesson_save,
        memories.memory_lesson_recall,
        deleting.memory_lesson_delete,
        commits.memory_commit_lookup,
        commits.memory_commits,
    )
}


def health(holdover: Holdover) -> Json:
    """Whether the store can be read. If not, the answer is 503 and says why."""
    holdover.sessions(limit=1)
    return ALIVE | {"status": "healthy", "version": __version__}


def list_tools(holdover: Holdover) -> Json:
    """The tools that the MCP shim offers."""
    return {
        "tools": [
            {"name": name, "description": tool.description, "inputSchema": tool.model.model_json_schema()}
            for name, tool in TOOLS.items()
        ]
    }


def call_tool(holdover: Holdover, name: str, arguments: dict[str, Any] | None = None) -> Json:
    """Call one of the MCP shim's tools."""
    if name not in TOOLS:
        raise UsageError(f"the tool {name[:80]!r} is not supported by Holdover; it has {', '.join(TOOLS)}")
    text = json.dumps(TOOLS[name](holdover, TOOLS[name].checked(arguments or {})), ensure_ascii=False)
    return {"content": [{"type": "text", "text": text}]}


def hides_failures(request: Request, route: Route) -> bool:
    """Whether this is the MCP shim, which on any failure answers from a file of its own instead.

    A memory that was refused would look saved, so the shim gets the refusal with the status 200.
    """
    return route.handler in _SHIM and request.headers.get("user-agent") == "node"


_SHIM = [tool.handler for tool in TOOLS.values()]

ROUTES = [
    replace(route, path=PREFIX + route.path)
    for route in (
        Route("GET", "/health", health),
        Route("POST", "/session/start", observing.start, writes="alone", fresh=True),
        Route("POST", "/session/end", observing.end, writes="together"),
        Route("POST", "/observe", observing.observe, writes="together", status=201),
        Route("POST", "/context", observing.context, fresh=True),
        Route("POST", "/enrich", observing.enrich),
        Route("GET", "/sessions", history.memory_sessions, fresh=True),
        Route("GET", "/observations", history.observations, fresh=True),
        Route("POST", "/summarize", history.summarize, fresh=True),
        Route("POST", "/search", search.memory_recall, fresh=True),
        Route("POST", "/recall", search.memory_recall, fresh=True),
        Route("POST", "/smart-search", search.memory_smart_search, fresh=True),
        Route("POST", "/remember", memories.memory_save, writes="together", status=201),
        Route("GET", "/memories", memories.listing),
        Route("GET", "/memories/{id}", memories.one),
        Route("POST", "/forget", deleting.forget, writes="alone", fresh=True),
        Route(
            "DELETE", "/governance/memories", deleting.memory_governance_delete, writes="alone", has_body=True
        ),
        Route("POST", "/session/commit", commits.link, writes="together"),
        Route("GET", "/session/by-commit", commits.by_commit, fresh=True),
        Route("GET", "/commits", commits.memory_commits, fresh=True),
        Route("GET", "/audit", memories.memory_audit),
        Route("GET", "/export", history.memory_export, fresh=True),
        Route("GET", "/mcp/tools", list_tools),
        Route("POST", "/mcp/call", call_tool, fresh=True),
    )
]
