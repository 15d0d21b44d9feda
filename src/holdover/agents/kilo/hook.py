"""What OpenCode's plugin sends from inside Kilo."""

from __future__ import annotations

from holdover.agents.hooks import OneShot, Scratch
from holdover.agents.opencode.hook import FirstWire


class KiloWire(FirstWire):
    program = "kilo"

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        shot = super().one_shot(system, scratch)
        shot.env["KILO_NO_DAEMON"] = "1"  # one that the user has started would record the run
        return shot


WIRE = KiloWire()
