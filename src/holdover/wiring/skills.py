"""The skills that come with Holdover."""

from __future__ import annotations

import os
from importlib import resources

from holdover.agents import setup
from holdover.agents.base import Env
from holdover.agents.setup import MARK, File

NAMES = ("handoff", "prepare-for-reset")


def files(agent: str, env: Env) -> dict[str, list[File]]:
    """By name, each skill in each place where this agent looks."""
    return {
        name: [
            File(os.path.join(folder, name, "SKILL.md"), _text(name))
            for folder in setup.of(agent).skill_folders(env)
        ]
        for name in NAMES
    }


def is_users(path: str) -> bool:
    """Whether something of the user's has this skill's name, readable or not."""
    folder = os.path.dirname(path)
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return MARK.encode() not in file.read(2**16)
        return os.path.islink(folder) or (os.path.exists(folder) and bool(os.listdir(folder)))
    except OSError:
        return True


def _text(name: str) -> str:
    return resources.files("holdover").joinpath("skills", name, "SKILL.md").read_text(encoding="utf-8")
