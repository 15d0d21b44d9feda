"""agentmemory's MCP tools. Each takes a `Holdover` and the tool's arguments, and returns its JSON."""

from holdover.compat.deleting import memory_governance_delete
from holdover.compat.history import memory_sessions
from holdover.compat.memories import memory_save
from holdover.compat.search import memory_recall, memory_smart_search

__all__ = [
    "memory_governance_delete",
    "memory_recall",
    "memory_save",
    "memory_sessions",
    "memory_smart_search",
]
