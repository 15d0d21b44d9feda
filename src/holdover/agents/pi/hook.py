"""What pi's extension sends."""

from __future__ import annotations

from holdover.agents.base import Env
from holdover.agents.hooks import Moment, OneShot, Payload, Scratch, Wire, caller


class PiWire(Wire):
    program = "pi"
    resume_option = "--session"
    no_one_shot = None

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        # A script that adds a turn to a person's session does not make it its own.
        if moment and (moment.event == "start" or (moment.event == "resume" and not moment.headless)):
            moment.attended = not moment.headless
        if moment and (pi := caller(self.program)):
            moment.window = pi.pid
        return moment

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        without = ("tools", "mcp", "session", "extensions", "skills", "context-files", "prompt-templates")
        return OneShot(["-p", *(f"--no-{part}" for part in without), "--system-prompt", system])


WIRE = PiWire()
