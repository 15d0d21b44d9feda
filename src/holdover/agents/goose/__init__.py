"""Goose: all sessions are in one SQLite database."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder


def moved_root(env: Env) -> str:
    """Goose ignores a relative one."""
    return root if os.path.isabs(root := env.get("GOOSE_PATH_ROOT", "")) else ""


def own_folder(env: Env, kind: str) -> str:
    """`kind` is "config" or "data"."""
    if root := moved_root(env):
        return os.path.join(root, kind)
    if os.name == "nt":
        return os.path.join(folder(env, "APPDATA", "AppData", "Roaming"), "Block", "goose", kind)
    usual = ("XDG_CONFIG_HOME", ".config") if kind == "config" else ("XDG_DATA_HOME", ".local", "share")
    return os.path.join(folder(env, *usual), "goose")


class Goose(Agent):
    name = "goose"
    ids_repeat = True  # they count each day's sessions
    leaves_no_marker = True
    caller_variables = ("AGENT_SESSION_ID",)

    def source_folders(self, env: Env) -> Iterable[str]:
        return [os.path.join(own_folder(env, "data"), "sessions", "sessions.db")]


AGENT = Goose()
