"""Codex's command hooks. Their payload does not say whether a run is scripted, but its rollout does."""

from __future__ import annotations

import os

from holdover.agents.base import Source
from holdover.agents.codex import AGENT
from holdover.agents.hooks import STARTS, NativeWire, caller
from holdover.system import open_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env
    from holdover.agents.hooks import Moment, Payload


class CodexWire(NativeWire):
    program = "codex"
    resume_option = "resume"
    no_one_shot = "Codex cannot be run without tools"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        if moment and moment.event in STARTS:
            recorded = os.path.isfile(moment.transcript)
            head = AGENT.head(Source.of_file(moment.transcript)) if recorded else None
            moment.silent = bool(payload.get("agent_id") or (head and head.parent))
            moment.headless = bool(head and head.headless)
            codex = caller(self.program)
            # The rollout tells only how the thread began, and an ephemeral run has none.
            if codex and "app-server" not in codex.arguments and (head is None or moment.event != "start"):
                moment.headless = "exec" in codex.arguments or "e" in codex.arguments
            # /new is reported as a start-up, while the thread that the user has left stays open.
            if codex and moment.event == "start" and _has_another_thread(codex.pid, moment.session):
                moment.event = "clear"
        return moment


def _has_another_thread(pid: int, session: str) -> bool:
    names = map(os.path.basename, open_files.of_process(pid))
    return any(name.startswith("rollout-") and session not in name for name in names)


WIRE = CodexWire()
