"""What OpenCode's plugin sends."""

from __future__ import annotations

from holdover.agents.hooks import Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.hooks import Opening


class OpenCodeWire(Wire):
    program = "opencode"

    def opening(self, brief: str) -> Opening:
        return [f"--prompt={brief}"], {}


WIRE = OpenCodeWire()
