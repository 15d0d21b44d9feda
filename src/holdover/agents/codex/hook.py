"""Codex's command hooks. Their payload does not say whether a run is scripted, but its rollout does."""

from __future__ import annotations

import os

from holdover.agents.base import Source
from holdover.agents.codex import AGENT
from holdover.agents.hooks import STARTS, NativeWire, caller_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env
    from holdover.agents.hooks import Moment, Payload


class CodexWire(NativeWire):
    program = "codex"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        if moment and moment.event in STARTS:
            head = (
                AGENT.head(Source.of_file(moment.transcript)) if os.path.isfile(moment.transcript) else None
            )
            moment.silent = bool(payload.get("agent_id") or (head and head.parent))
            moment.headless = bool(head and head.headless)
            # The rollout tells only how the thread began, and an ephemeral run has none.
            if head is None or moment.event != "start":
                arguments = caller_arguments(self.program)
                if arguments is not None and "app-server" not in arguments:
                    moment.headless = "exec" in arguments or "e" in arguments
        return moment


WIRE = CodexWire()
