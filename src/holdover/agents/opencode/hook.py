"""What OpenCode's plugin sends."""

from __future__ import annotations

import json

from holdover.agents.hooks import OneShot, Opening, Scratch, Wire
from holdover.agents.opencode.typed import unquoted


class OpenCodeWire(Wire):
    program = "opencode"
    resume_option = "--session"
    no_one_shot = None

    def submitted(self, prompt: str) -> str:
        return super().submitted(unquoted(prompt))

    def opening(self, brief: str) -> Opening:
        return [f"--prompt={brief}"], {}

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        agent = {"mode": "primary", "prompt": system, "permission": {"*": "deny"}}
        settings = {"share": "disabled", "snapshot": False, "agent": {"holdover": agent}}
        return OneShot(
            # A title saves a call.
            ["run", "--pure", "--agent", "holdover", "--title", "holdover"],
            {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": json.dumps(settings)},
        )


WIRE = OpenCodeWire()
