"""Cline: `sessions/<session>/<session>.messages.json`, and the older extension's `tasks/<task>/`."""

from __future__ import annotations

import os
import sys

from holdover.agents.base import Agent, Env, folder


def root(env: Env) -> str:
    return folder(env, "CLINE_DIR", ".cline")


def data(env: Env) -> str:
    return folder(env, "CLINE_DATA_DIR", root(env), "data")


def sessions(env: Env) -> str:
    return folder(env, "CLINE_SESSION_DATA_DIR", data(env), "sessions")


class Cline(Agent):
    name = "cline"
    home_variable = "CLINE_DIR"

    def source_folders(self, env: Env) -> list[str]:
        usual = "Library/Application Support" if sys.platform == "darwin" else ".config"
        config = folder(env, "APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME", usual)
        tasks = os.path.join("User", "globalStorage", "saoudrizwan.claude-dev", "tasks")
        editors = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
        return [sessions(env), *(os.path.join(config, editor, tasks) for editor in editors)]


AGENT = Cline()
