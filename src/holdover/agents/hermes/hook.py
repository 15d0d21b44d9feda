"""What Hermes's plugin sends."""

from __future__ import annotations

from holdover.agents.hooks import Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.hooks import Opening


class HermesWire(Wire):
    program = "hermes"

    def opening(self, brief: str) -> Opening:
        """Hermes takes no first prompt, but it adds this variable to its system prompt."""
        return ["chat"], {"HERMES_EPHEMERAL_SYSTEM_PROMPT": brief}


WIRE = HermesWire()
