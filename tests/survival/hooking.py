"""The hook in this process, without the catch-all that would hide a fault."""

import json
import os
from unittest import mock

from holdover import agents
from holdover.hook import output, quiet
from holdover.hook.call import Call
from holdover.hook.clock import Clock
from holdover.system import detach


class StillClock(Clock):
    """It leaves the process's timer and signals alone."""

    def start(self, give_up):
        pass

    def stop(self):
        pass


class BareCall(Call):
    def _fail(self, reason):
        raise  # noqa: PLE0704 (it is called while the error is handled)


def answer(home, agent, payload):
    """What the hook prints; "" if nothing. It starts no work in the background."""
    with (
        mock.patch.dict(os.environ, home.env, clear=True),
        mock.patch.object(detach, "request"),
        mock.patch.object(output, "send") as send,
    ):
        if not quiet.has_nothing_to_tell(agent, payload):
            BareCall(agent, StillClock()).run(json.dumps(payload).encode())
    return json.dumps(send.call_args.args[0]) if send.called else ""


def payload(agent, event, session, cwd, **fields):
    """A moment such as "start" or "prompt", as this agent sends it."""
    name = next((name for name, moment in agents.wire(agent).events.items() if moment == event), None)
    if agent == "copilot-cli":
        keys = {"start": {"source": "new"}, "compacted": {"trigger": "auto"}, "end": {"reason": "complete"}}
        return {"sessionId": session, "cwd": str(cwd), **keys.get(event, {}), **fields}
    if agent == "cursor":
        return {"hook_event_name": name, "conversation_id": session, "workspace_roots": [str(cwd)], **fields}
    if agent == "kimi-code" and "prompt" in fields:
        fields |= {"prompt": [{"type": "text", "text": fields["prompt"]}], "session_title": "A title"}
    if agent == "openclaw":  # which tells a stranger nothing
        fields |= {"chat": "agent:main:main"}
    if agent == "gemini-cli":
        name = {"start": "SessionStart", "prompt": "BeforeAgent", "end": "SessionEnd"}.get(event, name)
    if name and agent != "goose":
        kind = {"hook_event_name": name} | ({"source": "startup"} if event == "start" else {})
    else:
        kind = {"event": name or event, "prompts": True}
    return {"session_id": session, "cwd": str(cwd), **kind, **fields}
