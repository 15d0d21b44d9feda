"""OpenClaw: a database in `agents/<agent>/agent/`, and older files in `agents/<agent>/sessions/`."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders

DATABASE = os.path.join("agent", "openclaw-agent.sqlite")


def root(env: Env) -> str:
    profile = env.get("OPENCLAW_PROFILE", "").strip()
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    return folder({**env, "HOME": folder(env, "OPENCLAW_HOME")}, "OPENCLAW_STATE_DIR", name)


def _of_each_agent(env: Env, *names: str) -> list[str]:
    agents = subfolders(os.path.join(root(env), "agents"))
    return [path for agent in agents for name in names if os.path.exists(path := os.path.join(agent, name))]


def databases(env: Env) -> list[str]:
    return _of_each_agent(env, DATABASE)


class OpenClaw(Agent):
    name = "openclaw"
    reset_command = "/reset"
    serves_chats = True

    def source_folders(self, env: Env) -> Iterable[str]:
        return _of_each_agent(env, DATABASE, "sessions")


AGENT = OpenClaw()
