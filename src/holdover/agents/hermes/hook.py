"""What Hermes's plugin sends."""

from __future__ import annotations

from holdover.agents.hooks import Wire


class HermesWire(Wire):
    program = "hermes"


WIRE = HermesWire()
