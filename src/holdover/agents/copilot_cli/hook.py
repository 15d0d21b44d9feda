"""Copilot CLI's command hooks. A payload does not name its event, but each has a key that tells."""

from __future__ import annotations

import os
from collections.abc import Mapping

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.copilot_cli import root
from holdover.agents.drivers import driver
from holdover.agents.hooks import Answer, Moment, Opening, Payload, Wire, caller, text
from holdover.errors import UsageError

_BY_KEY = {"prompt": "prompt", "source": "start", "trigger": "compacted", "reason": "end"}


def hooks_file(env: Env) -> str:
    return os.path.join(root(env), "hooks", "holdover.json")


class CopilotWire(Wire):
    program = "copilot"
    no_one_shot = "Copilot CLI records every run as a session"
    events: Mapping[str, str] = {
        "sessionStart": "start",
        "userPromptSubmitted": "prompt",
        "preCompact": "compacted",
        "sessionEnd": "end",
    }

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        if "agentId" in payload or "hook_event_name" in payload:
            return None  # a subagent's, or that of an editor which runs the hooks in the same folder
        event = next((event for key, event in _BY_KEY.items() if key in payload), None)
        if event is None:
            raise UsageError("the payload names no event")
        if text(payload, "source") == "resume":
            event = "resume"
        if moment := self.located(event, payload | {"session_id": payload.get("sessionId")}):
            hooks = wired.lookup(wired.plain_json(hooks_file(env)), "hooks", "userPromptSubmitted")
            moment.prompts_follow = bool(hooks)
            moment.unheard = event == "compacted"  # the hook comes before it, and none after
            copilot = caller(self.program)
            moment.headless = copilot is not None and driver(copilot, env) == "script"
        return moment

    def reply(self, payload: Payload, answer: Answer) -> Payload:
        return {"additionalContext": answer.context} | (self.notice(answer.message) if answer.message else {})

    def notice(self, message: str) -> Payload:
        return {"systemMessage": message}

    def opening(self, brief: str) -> Opening:
        return [f"--interactive={brief}"], {}

    def resuming(self, session: str, source: str) -> list[str] | None:
        return [f"--resume={session}"]


WIRE = CopilotWire()
