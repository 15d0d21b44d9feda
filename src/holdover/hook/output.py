"""What the hook prints: one JSON object, or nothing."""

from __future__ import annotations

import json
import os

from holdover import agents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.hooks import Payload


def send(reply: Payload) -> None:
    os.write(1, json.dumps(reply).encode() + b"\n")  # ASCII, which survives any locale


def complain(agent: str, reason: str) -> None:
    """One line for the user, and nothing for the model."""
    send(agents.wire(agent).notice(f"Holdover's hook failed: {reason}. See `holdover doctor`."))
