"""Kimi Code's command hooks. Only a prompt's can add to the context, and the user sees what it adds."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.hooks import STARTS, Answer, Moment, NativeWire, Payload, caller, text
from holdover.agents.kimi_code import AGENT, root
from holdover.agents.values import mappings, text_of


def config_file(env: Env) -> str:
    return os.path.join(root(env), "config.toml")


class KimiWire(NativeWire):
    program = "kimi"
    resume_option = "--session"
    takes_a_first_prompt = False
    shows_context = True
    no_one_shot = "Kimi Code records every run as a session"
    events: Mapping[str, str] = {**NativeWire.events, "PostCompact": "compacted"}

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload | {"prompt": text_of(payload.get("prompt"))}, env, notes)
        if moment is None:
            return None
        moment.unheard = moment.event in STARTS
        # It renames its process, which hides `-p`. But every front end has titled a session by now.
        moment.headless = moment.event == "prompt" and not text(payload, "session_title")
        if kimi := caller("kimi-code") or caller(self.program):
            moment.window = kimi.pid
        return moment

    def hears_prompts(self, env: Env) -> bool:
        try:
            with open(config_file(env), encoding="utf-8-sig") as file:
                hooks = mappings(tomllib.loads(file.read()).get("hooks"))
        except (OSError, ValueError, RecursionError):
            return False
        at_prompts = (hook for hook in hooks if hook.get("event") == "UserPromptSubmit")
        return any(wired.runs_hook(hook.get("command"), AGENT.name) for hook in at_prompts)

    def reply(self, payload: Payload, answer: Answer) -> Payload:
        return self.notice(f"{answer.context}\n{answer.message}".rstrip())

    def notice(self, message: str) -> Payload:
        """Of an object, it takes this key as plain text."""
        return {"message": message}


WIRE = KimiWire()
