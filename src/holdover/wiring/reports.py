"""What `install`, `uninstall` and `doctor` return."""

from __future__ import annotations

from typing import Literal

from holdover.agents.setup import Advice
from holdover.record import Record
from holdover.wiring.contacts import ContactHealth

HookState = Literal["current", "outdated", "missing", "unknown"]
PartState = HookState | Literal["yours"]  # the user has one of that name


class FileChange(Record):
    """`edits` are lines that start with + or -. They never hold the user's own values."""

    path: str
    action: Literal["create", "edit", "delete"]
    edits: list[str]


class AgentChanges(Record):
    """With an `error`, nothing of this agent's was changed. `steps` are left to the user."""

    agent: str
    files: list[FileChange] = []
    steps: list[str] = []
    error: str | None = None


class WiringReport(Record):
    agents: list[AgentChanges]
    dry_run: bool


class AgentHealth(Record):
    """`problems` need fixing and `notes` do not. The counts are null if the store cannot be read."""

    agent: str
    found: bool
    folders: list[str] = []
    sessions: int | None = None
    skipped_lines: int | None = None
    unknown_records: dict[str, int] = {}
    hook: HookState = "missing"
    trusted: bool | None = None  # null if the agent asks for no approval
    fired_at: str | None = None
    mcp: PartState = "missing"
    skills: dict[str, PartState] = {}
    problems: list[Advice] = []
    notes: list[Advice] = []


class Diagnosis(Record):
    """`problems` are Holdover's own. `ok` means that there are none, for any agent either."""

    ok: bool
    version: str
    config: str
    store: str
    problems: list[Advice]
    agents: list[AgentHealth]
    contacts: list[ContactHealth]
