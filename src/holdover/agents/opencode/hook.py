"""What OpenCode's plugin sends."""

from __future__ import annotations

import json
import os
import re

from holdover.agents.base import Env
from holdover.agents.hooks import Moment, OneShot, Opening, Payload, Scratch, Wire, caller
from holdover.agents.opencode import clients
from holdover.agents.opencode.typed import OWN_QUESTION, unquoted
from holdover.switch import hooks_are_off
from holdover.system import processes

_ASK = ["--agent", "holdover", "--title", "holdover"]  # a title saves a call


def _settings(system: str, **more: object) -> str:
    agent = {"mode": "primary", "prompt": system, "permission": {"*": "deny"}}
    return json.dumps({"share": "disabled", "snapshot": False, "agent": {"holdover": agent}, **more})


class FirstWire(Wire):
    """For 1.x, and the agents that are built on it."""

    resume_option = "--session"
    no_one_shot = None

    def submitted(self, prompt: str) -> str:
        return super().submitted(unquoted(prompt))

    def opening(self, brief: str) -> Opening:
        return [f"--prompt={brief}"], {}

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        prefix = self.program.upper()
        variables = {f"{prefix}_DB": ":memory:", f"{prefix}_CONFIG_CONTENT": _settings(system)}
        return OneShot(["run", "--pure", *_ASK], variables)


class OpenCodeWire(FirstWire):
    """Also for 2.x, whose plugin runs in a service that all windows and scripted runs share."""

    program = "opencode"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        if moment is None or payload.get("served") is not True:
            return moment
        client = clients.of(moment.session, moment.cwd, has_choices=payload.get("choices") is True)
        moment.off = hooks_are_off(processes.environment(client.pid) if client else env)
        if client:
            moment.headless = clients.is_run(client)
            # A script that adds a turn to a person's session does not make it its own.
            if moment.event == "start" or (moment.event == "resume" and not moment.headless):
                moment.attended = not moment.headless
        return moment

    def in_daemon(self) -> bool:
        server = caller(self.program)
        return server is not None and "--service" in server.arguments

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        _, version = scratch.run(OneShot(["--version"]))
        if re.search(r"(?m)^(?:opencode )?v?[01]\.", version):
            return super().one_shot(system, scratch)
        # The sign-in of 2.x is in its database, so the run has to be recorded there until it ends.
        session = OWN_QUESTION + os.urandom(8).hex()
        return OneShot(
            ["run", "--standalone", "--session", session, *_ASK],
            # That plugin's rules would put a tool back on offer.
            {"OPENCODE_CONFIG_CONTENT": _settings(system, plugins=["-opencode.browser"])},
            undo=["session", "delete", "--standalone", session],
        )


WIRE = OpenCodeWire()
