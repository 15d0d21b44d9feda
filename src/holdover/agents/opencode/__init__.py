"""OpenCode: one SQLite database, or before 1.2 a JSON file for each session, message and part.

An agent that is built on it has the same folders, files and variables under its own `name`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders


def root(env: Env, name: str) -> str:
    """The data folder. OpenCode uses the XDG layout on every system."""
    return os.path.join(folder(env, "XDG_DATA_HOME", ".local", "share"), name)


def config_folders(env: Env, name: str) -> list[str]:
    """1.x reads the folder that the variable names besides the usual one, and 2.x in its place."""
    usual = os.path.join(folder(env, "XDG_CONFIG_HOME", ".config"), name)
    variable = f"{name.upper()}_CONFIG_DIR"
    return list(dict.fromkeys([usual, folder(env, variable) if env.get(variable) else usual]))


def databases_in(directory: str, name: str) -> list[str]:
    """Each release channel has a database of its own."""
    try:
        files = sorted(os.listdir(directory))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [os.path.join(directory, file) for file in files if file.startswith(name) and file.endswith(".db")]


def databases(env: Env, name: str) -> list[str]:
    found = databases_in(root(env, name), name)
    if file := env.get(f"{name.upper()}_DB"):
        path = os.path.normpath(os.path.join(root(env, name), file))
        if path not in found and os.path.isfile(path):
            found.append(path)
    return found


class OpenCode(Agent):
    name = "opencode"
    version = 2
    deletes_undone = True
    reset_command = "/new"
    caller_variables: tuple[str, ...] = ("OPENCODE_SESSION_ID",)  # 2.x
    caller_hint = "OPENCODE_PID"  # 1.x

    def source_folders(self, env: Env) -> Iterable[str]:
        older = os.path.join(root(env, self.name), "storage", "session")
        return databases(env, self.name) + subfolders(older)


AGENT = OpenCode()
