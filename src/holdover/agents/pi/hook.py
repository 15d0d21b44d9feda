"""What pi's extension sends."""

from __future__ import annotations

from holdover.agents.hooks import Wire


class PiWire(Wire):
    program = "pi"


WIRE = PiWire()
