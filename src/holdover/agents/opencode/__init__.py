"""OpenCode: one SQLite database, or before 1.2 a JSON file for each session, message and part."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders


def root(env: Env) -> str:
    """The data folder. OpenCode uses the XDG layout on every system."""
    return os.path.join(folder(env, "XDG_DATA_HOME", ".local", "share"), "opencode")


def config_folder(env: Env) -> str:
    """OPENCODE_CONFIG_DIR only adds a folder: this one is always read."""
    return os.path.join(folder(env, "XDG_CONFIG_HOME", ".config"), "opencode")


def databases_in(directory: str) -> list[str]:
    """Each release channel has a database of its own."""
    try:
        names = sorted(os.listdir(directory))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [os.path.join(directory, n) for n in names if n.startswith("opencode") and n.endswith(".db")]


def databases(env: Env) -> list[str]:
    found = databases_in(root(env))
    if name := env.get("OPENCODE_DB"):
        path = os.path.normpath(os.path.join(root(env), name))
        if path not in found and os.path.isfile(path):
            found.append(path)
    return found


class OpenCode(Agent):
    name = "opencode"
    deletes_undone = True
    reset_command = "/new"
    caller_hint = "OPENCODE_PID"

    def source_folders(self, env: Env) -> Iterable[str]:
        return databases(env) + subfolders(os.path.join(root(env), "storage", "session"))


AGENT = OpenCode()
