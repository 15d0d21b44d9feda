"""The session and the project that something is saved for."""

from __future__ import annotations

import os

from holdover import agents
from holdover.api import Holdover
from holdover.cli.syncing import catch_up
from holdover.errors import UsageError
from holdover.system.paths import within


def read_source(holdover: Holdover, session: str | None) -> None:
    """Whose chat a session is shows only once it is indexed."""
    if session or any(agent.callers(holdover.env) for agent in agents.every()):
        catch_up(holdover)


def check_folder(holdover: Holdover, cwd: str | None) -> None:
    """Refuse a mistyped --cwd. A folder that is gone, or on another machine, is known by its sessions."""
    if cwd is None or os.path.isdir(folder := os.path.abspath(holdover.places.expand(cwd))):
        return
    catch_up(holdover)
    if not any(within(session.cwd or "", folder) for session in holdover.sessions(folder)):
        raise UsageError(f"there is no folder {folder}, and no session ran there; nothing was saved")
