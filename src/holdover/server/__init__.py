"""The HTTP server: a JSON API, MCP, agentmemory's routes and the web page. docs/http.md describes them."""

from holdover.server.running import Server

__all__ = ["Server"]
