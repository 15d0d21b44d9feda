"""Qwen Code's command hooks, which are Claude Code's in form."""

from __future__ import annotations

import os

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.drivers import driver
from holdover.agents.hooks import Caller, Moment, NativeWire, Opening, Payload, without_mentions
from holdover.agents.qwen_code import AGENT, root
from holdover.system import processes


def settings_file(env: Env) -> str:
    return os.path.join(root(env), "settings.json")


class QwenWire(NativeWire):
    program = "qwen"
    resume_option = "--resume"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        if moment is None or (moment.event == "prompt" and not moment.prompt):
            return None  # the prompt hook is also called after every tool result
        moment.silent = bool(payload.get("agent_id"))
        moment.headless = _is_scripted(moment, env)
        if moment.event == "start" or (moment.event == "resume" and not moment.headless):
            moment.attended = not moment.headless  # its transcript does not say
        return moment

    def submitted(self, prompt: str) -> str:
        return super().submitted(prompt.partition("\n--- Content from referenced files ---")[0])

    def hears_prompts(self, env: Env) -> bool:
        return any(wired.places(wired.plain_json(settings_file(env)), "UserPromptSubmit", AGENT.name))

    def opening(self, brief: str) -> Opening:
        return [f"--prompt-interactive={without_mentions(brief)}"], {}


def _is_scripted(moment: Moment, env: Env) -> bool:
    pid = env.get("QWEN_CODE_LAUNCHER_PID", "")
    if not pid.isdecimal() or moment.event == "clear":
        return False
    qwen = Caller(int(pid), processes.arguments(int(pid))[2:])
    who = driver(qwen, env)
    # A bare `qwen PROMPT` is one turn as well, even in a terminal. Only the UI writes this marker.
    has_ui = os.path.exists(moment.transcript.removesuffix(".jsonl") + ".runtime.json")
    may_be_prompt = any(not word.startswith("-") for word in qwen.arguments)
    return who == "script" or (who == "person" and may_be_prompt and not has_ui)


WIRE = QwenWire()
