"""What the hook prints: one JSON object, or nothing."""

from __future__ import annotations

import json
import os

from holdover import agents
from holdover.agents.hooks import Payload

MOST_BYTES = 900  # as escaped JSON


def send(reply: Payload) -> None:
    os.write(1, json.dumps(reply).encode() + b"\n")  # ASCII, which survives any locale


def line(message: str, warnings: list[str]) -> str:
    """The user's one line. The message gives way to the warnings."""
    after = "".join(f" {warning}" for warning in warnings)
    while len(json.dumps(message + after)) > MOST_BYTES:
        if len(message) > 60:
            message = f"{message[:-20]}…"
        else:
            after = f"{after[:-20]}…"
    return message + after


def complain(agent: str, reason: str) -> None:
    """One line for the user, and nothing for the model."""
    send(agents.wire(agent).notice(complaint(reason)))


def complaint(reason: str) -> str:
    return f"Holdover's hook failed: {reason}. See `holdover doctor`."
