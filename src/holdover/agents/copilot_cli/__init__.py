"""GitHub Copilot CLI: `session-state/<session>/events.jsonl`, which holds its subagents too."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders


def root(env: Env) -> str:
    return folder(env, "COPILOT_HOME", ".copilot")


class CopilotCli(Agent):
    name = "copilot-cli"
    suffixes = ("events.jsonl",)
    home_variable = "COPILOT_HOME"
    reset_command = "/clear"
    caller_variables = ("COPILOT_AGENT_SESSION_ID",)

    def source_folders(self, env: Env) -> Iterable[str]:
        return subfolders(os.path.join(root(env), "session-state"))


AGENT = CopilotCli()
