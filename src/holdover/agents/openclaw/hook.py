"""What OpenClaw's plugin sends."""

from __future__ import annotations

from holdover.agents.hooks import Wire


class OpenClawWire(Wire):
    program = "openclaw"


WIRE = OpenClawWire()
