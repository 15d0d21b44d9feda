"""Where the agents look for skills. Each skill is a folder in there, with a SKILL.md."""

from __future__ import annotations

import os

from holdover import agents
from holdover.agents import claude_code, hermes, openclaw
from holdover.agents.base import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env

SHARED = os.path.join(".agents", "skills")


def folders(name: str, env: Env) -> list[str]:
    """Where this agent looks for the user's own skills: the shared folder, if it reads that."""
    if name == "claude-code":
        return [os.path.join(claude_code.root(env), "skills")]
    if name == "hermes":
        return [os.path.join(profile, "skills") for profile in hermes.homes(env)]
    return [os.path.join(home(env), SHARED)]


def project_folders(name: str, env: Env, project: str) -> list[str]:
    """Where it looks for a project's skills. An agent that knows no projects gets them in its own folder."""
    if name == "hermes":
        return folders(name, env)
    if name == "openclaw":
        return [os.path.join(openclaw.root(env), "skills")]
    return [os.path.join(project, os.path.join(".claude", "skills") if name == "claude-code" else SHARED)]


def wants_approval(folder: str, env: Env) -> bool:
    """Whether the user has told the agent that owns this folder to ask before a skill is written there."""
    from holdover.agents.hermes import memory

    return folder in folders("hermes", env) and memory.wants_approval(os.path.dirname(folder), "skills")


def present(env: Env) -> list[str]:
    """The agents that have a folder on this machine."""
    return [
        name
        for name in agents.PACKAGES
        if any(map(os.path.isdir, agents.module(name, "install").SETUP.folders(env)))
    ]
