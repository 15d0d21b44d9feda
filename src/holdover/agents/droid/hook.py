"""Droid's command hooks.

`droid exec` calls no prompt hook, so `hears_prompts` stays false: a session is briefed at its start.
"""

from __future__ import annotations

from holdover.agents.base import Env
from holdover.agents.droid.reader import is_scripted
from holdover.agents.hooks import STARTS, Moment, NativeWire, Payload, caller, identifier

# Droid's own UI and the editors also run `droid exec`, and speak one of these protocols with it.
_FRONT_ENDS = ("stream-jsonrpc", "acp", "acp-daemon")


class DroidWire(NativeWire):
    program = "droid"
    resume_option = "--resume"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        if moment is None:
            return None
        moment.silent = bool(payload.get("calling_session_id"))
        if droid := caller(self.program):
            has_front_end = any(word.rpartition("=")[2] in _FRONT_ENDS for word in droid.arguments)
            moment.headless = "exec" in droid.arguments and not has_front_end
            moment.window = droid.pid
            if moment.event in STARTS and not moment.headless:
                moment.attended = True
        else:
            moment.headless = is_scripted(moment.transcript)
        if moment.event == "clear":
            moment.left = identifier(payload, "previous_session_id") or moment.left
        return moment


WIRE = DroidWire()
