"""What pi's extension sends."""

from __future__ import annotations

from holdover.agents.hooks import OneShot, Wire


class PiWire(Wire):
    program = "pi"
    resume_option = "--session"
    no_one_shot = None

    def one_shot(self, system: str) -> OneShot:
        without = ("tools", "mcp", "session", "extensions", "skills", "context-files", "prompt-templates")
        return OneShot(["pi", "-p", *(f"--no-{part}" for part in without), "--system-prompt", system])


WIRE = PiWire()
