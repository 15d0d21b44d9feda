"""Gemini CLI: `tmp/<project>/chats/session-*.jsonl`, with subagents in `chats/<session>/`."""

from __future__ import annotations

import os

from holdover.agents.base import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env


def root(env: Env) -> str:
    return os.path.join(folder(env, "GEMINI_CLI_HOME"), ".gemini")
