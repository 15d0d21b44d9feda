"""Goose's command hooks. It drops all their output, so every moment is silent and uses nothing up."""

from __future__ import annotations

import os
from collections.abc import Mapping

from holdover.agents.base import Env
from holdover.agents.hooks import Moment, Opening, Payload, Wire, caller, identifier, text
from holdover.errors import UsageError


class GooseWire(Wire):
    program = "goose"
    no_one_shot = "Goose would run its hooks and tools"
    events: Mapping[str, str] = {"SessionStart": "start", "SessionEnd": "end"}

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        if not (name := text(payload, "event")):
            raise UsageError("the payload names no event")
        if name not in self.events:
            return None
        # The payload names no folder, but the hook runs in it.
        moment = Moment(self.events[name], identifier(payload, "session_id"), os.getcwd(), silent=True)
        goose = caller(self.program)
        # Any other command is a server, which outlives its sessions.
        if goose and goose.arguments[:1] in ([], ["session"], ["s"], ["run"]):
            moment.window = goose.pid
            moment.headless = goose.arguments[:1] == ["run"] and {"-s", "--interactive"}.isdisjoint(
                goose.arguments
            )
            # A script that adds a turn to a person's session does not make it its own.
            if moment.event == "start" or not moment.headless:
                moment.attended = not moment.headless
        return moment

    def opening(self, brief: str) -> Opening:
        return ["run", "--interactive", f"--text={brief}"], {}

    def resuming(self, session: str, source: str) -> list[str] | None:
        return ["session", "--resume", "--session-id", session]


WIRE = GooseWire()
