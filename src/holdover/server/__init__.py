"""The HTTP door: a JSON API, MCP, and agentmemory's routes. docs/http.md describes them."""

from holdover.server.running import Server

__all__ = ["Server"]
