"""Factory's Droid: `sessions/<folder>/<session>.jsonl`. Older releases wrote them directly in `sessions`."""

from __future__ import annotations

import os

from holdover.agents.base import Agent, Env, folder, subfolders


def root(env: Env) -> str:
    return os.path.join(folder(env, "FACTORY_HOME_OVERRIDE"), ".factory")


class Droid(Agent):
    name = "droid"
    suffixes = (".jsonl",)
    home_variable = "FACTORY_HOME_OVERRIDE"
    reset_command = "/new"
    leaves_no_marker = True

    def source_folders(self, env: Env) -> list[str]:
        sessions = os.path.join(root(env), "sessions")
        return [sessions, *subfolders(sessions)] if os.path.isdir(sessions) else []


AGENT = Droid()
