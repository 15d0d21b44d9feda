"""pi: `sessions/<folder>/<time>_<session>.jsonl`, or files directly in a folder of the user's choice."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders
from holdover.agents.values import mapping, string
from holdover.places import expand, user_home


def root(env: Env) -> str:
    return folder(env, "PI_CODING_AGENT_DIR", ".pi", "agent")


def _configured(env: Env) -> str:
    """`sessionDir` in the settings, unless it is relative and so differs from project to project."""
    try:
        with open(os.path.join(root(env), "settings.json"), encoding="utf-8-sig", errors="replace") as file:
            text = file.read(2**20)
    except OSError:
        return ""
    if '"sessionDir"' not in text:
        return ""
    path = string(mapping(text).get("sessionDir"))
    return path if path.startswith("~/") or os.path.isabs(path) else ""


class Pi(Agent):
    name = "pi"
    suffixes = (".jsonl",)
    version = 2
    home_variable = "PI_CODING_AGENT_DIR"
    reset_command = "/new"
    leaves_no_marker = True
    caller_variables = ("PI_SESSION_ID",)

    def source_folders(self, env: Env) -> Iterable[str]:
        given = filter(None, (env.get("PI_CODING_AGENT_SESSION_DIR"), _configured(env)))
        chosen = (os.path.abspath(expand(path, user_home(env))) for path in given)
        return dict.fromkeys([*subfolders(os.path.join(root(env), "sessions")), *chosen])


AGENT = Pi()
