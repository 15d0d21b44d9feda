"""The settings that an organisation lays down for Claude Code in files, which come before the user's."""

from __future__ import annotations

import os
import sys
from typing import Any

from holdover.agents import wired
from holdover.agents.base import Env

_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
PLUGINS_ONLY = "strictPluginOnlyCustomization"


def folder(env: Env) -> str:
    return env.get("HOLDOVER_CLAUDE_MANAGED_DIR") or _FOLDERS.get(sys.platform, "/etc/claude-code")


def _merged(before: object, value: object) -> object:
    """A later file wins, but lists and tables add up."""
    if isinstance(value, list) and isinstance(before, list):
        return before + value
    return before | value if isinstance(value, dict) and isinstance(before, dict) else value


class Managed:
    def __init__(self, env: Env) -> None:
        parts = os.path.join(folder(env), "managed-settings.d")
        try:
            names = sorted(name for name in os.listdir(parts) if name.endswith(".json") and name[0] != ".")
        except OSError:
            names = []
        paths = [os.path.join(folder(env), "managed-settings.json"), *(os.path.join(parts, n) for n in names)]
        self.values: dict[str, Any] = {}
        self.file_of: dict[str, str] = {}
        for path in paths:
            for key, value in wired.plain_json(path, "utf-8-sig").items():
                self.values[key], self.file_of[key] = _merged(self.values.get(key), value), path

    def only_plugins_bring(self, part: str) -> bool:
        """`part` is "hooks", "mcp" or "skills"."""
        parts = self.values.get(PLUGINS_ONLY)
        return parts is True or (isinstance(parts, list) and part in parts)

    def bar_to_hooks(self, *, of_plugin: bool) -> str | None:
        """The key that keeps Holdover's hooks from running: the plugin's, or those that `install` wrote."""
        if self.values.get("disableAllHooks") is True:
            return "disableAllHooks"
        is_required = of_plugin and any(value is True for value in self.plugin_entries().values())
        if self.values.get("allowManagedHooksOnly") is True and not is_required:
            return "allowManagedHooksOnly"
        return PLUGINS_ONLY if not of_plugin and self.only_plugins_bring("hooks") else None

    def plugin_entries(self) -> dict[str, Any]:
        return wired.plugin_entries(self.values.get("enabledPlugins"))
