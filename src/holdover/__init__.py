"""Holdover carries an AI agent's work across the end of a session.

Once released, none of these names is removed or renamed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from holdover.version import __version__ as __version__

if TYPE_CHECKING:
    from holdover.api import Holdover
    from holdover.errors import (
        ConfigError,
        HoldoverError,
        NotFoundError,
        StoreError,
        StoreLockedError,
        UnknownSessionError,
        UsageError,
    )
    from holdover.mcp import McpServer
    from holdover.model import (
        Brief,
        Check,
        Command,
        Entry,
        File,
        Flag,
        Hit,
        KnownError,
        Line,
        Loop,
        Memory,
        MemorySource,
        Note,
        Problem,
        Question,
        Session,
        SyncReport,
        Thread,
    )
    from holdover.reports import (
        Advice,
        AgentChanges,
        AgentHealth,
        Change,
        Committed,
        ContactHealth,
        Day,
        Delivery,
        Diagnosis,
        Exchange,
        Exchanged,
        FileChange,
        Forgotten,
        Kept,
        Launch,
        Log,
        Member,
        MemoryChange,
        ModelUse,
        Remote,
        Repair,
        Reset,
        Skill,
        SkillVersion,
        Skipped,
        Step,
        Transcript,
        Transfer,
        Why,
        WiringReport,
        Worked,
    )
    from holdover.server import Server

__all__ = [
    "Advice",
    "AgentChanges",
    "AgentHealth",
    "Brief",
    "Change",
    "Check",
    "Command",
    "Committed",
    "ConfigError",
    "ContactHealth",
    "Day",
    "Delivery",
    "Diagnosis",
    "Entry",
    "Exchange",
    "Exchanged",
    "File",
    "FileChange",
    "Flag",
    "Forgotten",
    "Hit",
    "Holdover",
    "HoldoverError",
    "Kept",
    "KnownError",
    "Launch",
    "Line",
    "Log",
    "Loop",
    "McpServer",
    "Member",
    "Memory",
    "MemoryChange",
    "MemorySource",
    "ModelUse",
    "NotFoundError",
    "Note",
    "Problem",
    "Question",
    "Remote",
    "Repair",
    "Reset",
    "Server",
    "Session",
    "Skill",
    "SkillVersion",
    "Skipped",
    "Step",
    "StoreError",
    "StoreLockedError",
    "SyncReport",
    "Thread",
    "Transcript",
    "Transfer",
    "UnknownSessionError",
    "UsageError",
    "Why",
    "WiringReport",
    "Worked",
]

_CLASSES = {"Holdover": "api", "McpServer": "mcp", "Server": "server"}


def __getattr__(name: str) -> object:
    """Each name loads on first use, as every hook imports this package and needs none of them."""
    if name not in __all__:
        raise AttributeError(f"module 'holdover' has no attribute {name!r}")
    if name in _CLASSES:
        return getattr(import_module(f"holdover.{_CLASSES[name]}"), name)
    modules = (import_module(f"holdover.{module}") for module in ("errors", "model", "reports"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))
