"""What OpenCode's plugin sends."""

from __future__ import annotations

from holdover.agents.hooks import Wire


class OpenCodeWire(Wire):
    program = "opencode"

    def opening(self, prompt: str) -> list[str]:
        return [f"--prompt={prompt}"]


WIRE = OpenCodeWire()
