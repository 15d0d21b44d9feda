"""What OpenClaw's plugin sends."""

from __future__ import annotations

import os

from holdover.agents.hooks import Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.hooks import Opening


class OpenClawWire(Wire):
    program = "openclaw"

    def opening(self, brief: str) -> Opening:
        """In a conversation of its own, since the main one goes on from day to day."""
        return ["tui", f"--session=holdover-{os.urandom(4).hex()}", f"--message={brief}"], {}


WIRE = OpenClawWire()
