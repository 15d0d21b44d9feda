"""Where the agents look for skills. Each skill is a folder in there, with a SKILL.md."""

from __future__ import annotations

import os

from holdover.agents import setup
from holdover.agents.base import Env


def folders(name: str, env: Env) -> list[str]:
    return setup.of(name).skill_folders(env)


def project_folders(name: str, env: Env, project: str) -> list[str]:
    return setup.of(name).project_skill_folders(env, project)


def wants_approval(folder: str, env: Env) -> bool:
    """Whether the user has told the agent that owns this folder to ask before a skill is written there."""
    return any(each.asks_before_skills(env, folder) for each in setup.every().values())


def present(env: Env) -> list[str]:
    """The agents that have a folder on this machine."""
    return [name for name, each in setup.every().items() if any(map(os.path.isdir, each.folders(env)))]
