"""What Cline's plugin sends."""

from __future__ import annotations

import os

from holdover.agents.base import Env
from holdover.agents.cline import messages, reader, sessions, tasks
from holdover.agents.hooks import Moment, Opening, Payload, Wire, without_mentions


class ClineWire(Wire):
    program = "cline"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        if moment := super().moment(payload, env, notes):  # a plugin is not told whether a person is there
            about = reader.manifest(os.path.join(sessions(env), os.path.basename(moment.session)))
            moment.headless = moment.headless or about.get("interactive") is False
        return moment

    def submitted(self, prompt: str) -> str:
        return super().submitted(messages.typed(prompt)[1])

    def opening(self, brief: str) -> Opening:
        return ["--tui", without_mentions(brief)], {}

    def resuming(self, session: str, source: str) -> list[str] | None:
        return None if source.endswith(tasks.FILE) else ["--id", session]


WIRE = ClineWire()
