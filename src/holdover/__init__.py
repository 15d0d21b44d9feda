"""Holdover carries an AI agent's work across the end of a session."""

from __future__ import annotations

__version__ = "0.1.0"

TYPE_CHECKING = False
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
else:

    def __getattr__(name):
        """The public names load on first use, so that a disabled hook imports nothing."""
        if name not in __all__:
            raise AttributeError(f"module 'holdover' has no attribute {name!r}")
        module = "api" if name == "Holdover" else "errors" if name.endswith("Error") else "model"
        return getattr(__import__(f"holdover.{module}", fromlist=[name]), name)


__all__ = [
    "Brief",
    "Check",
    "Command",
    "ConfigError",
    "Entry",
    "File",
    "Forgotten",
    "Hit",
    "Holdover",
    "HoldoverError",
    "Line",
    "Loop",
    "NotFoundError",
    "Problem",
    "Question",
    "Session",
    "StoreError",
    "StoreLockedError",
    "SyncReport",
    "Transcript",
    "UnknownSessionError",
    "UsageError",
]
