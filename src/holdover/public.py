"""The names that `holdover` exports. Once released, none is removed or renamed."""

from holdover.agents.setup import Advice
from holdover.api import Holdover
from holdover.api.launching import Launch
from holdover.errors import (
    ConfigError,
    HoldoverError,
    NotFoundError,
    StoreError,
    StoreLockedError,
    UnknownSessionError,
    UsageError,
)
from holdover.handoff.records import Delivery, Flag, Reset
from holdover.keep.exchange.records import Exchanged, Skipped
from holdover.keep.records import Kept, Memory, MemoryChange, MemorySource
from holdover.keep.skills.records import Skill, SkillVersion
from holdover.model import (
    Brief,
    Check,
    Command,
    Entry,
    File,
    Forgotten,
    Hit,
    Line,
    Loop,
    Problem,
    Question,
    Session,
    SyncReport,
    Transcript,
)
from holdover.store.repair.records import Repair
from holdover.team.records import Member, Remote, Transfer
from holdover.wiring.contacts import ContactHealth
from holdover.wiring.reports import AgentChanges, AgentHealth, Diagnosis, FileChange, WiringReport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.mcp import McpServer
    from holdover.server import Server
else:

    def __getattr__(name):
        """The two servers load on first use, as their libraries take most of a second."""
        if package := {"McpServer": "holdover.mcp", "Server": "holdover.server"}.get(name):
            return getattr(__import__(package, fromlist=[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Advice",
    "AgentChanges",
    "AgentHealth",
    "Brief",
    "Check",
    "Command",
    "ConfigError",
    "ContactHealth",
    "Delivery",
    "Diagnosis",
    "Entry",
    "Exchanged",
    "File",
    "FileChange",
    "Flag",
    "Forgotten",
    "Hit",
    "Holdover",
    "HoldoverError",
    "Kept",
    "Launch",
    "Line",
    "Loop",
    "McpServer",
    "Member",
    "Memory",
    "MemoryChange",
    "MemorySource",
    "NotFoundError",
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
    "StoreError",
    "StoreLockedError",
    "SyncReport",
    "Transcript",
    "Transfer",
    "UnknownSessionError",
    "UsageError",
    "WiringReport",
]
