"""Goose gets a plugin with hooks that print nothing, and the MCP server.

Its `.goosehints` could carry a brief, but it is global: one project's text would reach another's session.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.goose import moved_root, own_folder
from holdover.agents.setup import (
    MARK,
    Change,
    Command,
    File,
    Server,
    Setting,
    Setup,
    barred,
    command_hooks,
    lookup,
    settings,
)
from holdover.places import user_home
from holdover.reports import Advice

MANIFEST = {"name": "holdover", "version": "1.0.0", "description": MARK}


def _config(env: Env) -> str:
    return os.path.join(own_folder(env, "config"), "config.yaml")


def _plugin(env: Env) -> str:
    return os.path.join(moved_root(env) or user_home(env), ".agents", "plugins", "holdover")


def _is_enabled(env: Env, *keys: str) -> bool:
    """What the user has switched off stays off."""
    return lookup(settings(_config(env)), *keys, "enabled") is not False


class GooseSetup(Setup):
    variables = ("GOOSE_PATH_ROOT",)
    project_memory_files = (".goosehints",)
    limit = Advice(
        "Goose is not briefed by itself, since it drops what a hook prints",
        "ask it to resume your work, or start it with `holdover resume --in goose`",
    )

    def folders(self, env: Env) -> list[str]:
        return [own_folder(env, "config"), own_folder(env, "data")]

    def changes(self, env: Env, command: Command) -> list[Change]:
        plugin = _plugin(env)
        return [
            *command_hooks(os.path.join(plugin, "hooks", "hooks.json"), command, {"timeout": 10}),
            File(os.path.join(plugin, "plugin.json"), json.dumps(MANIFEST, indent=2) + "\n"),
            # Goose would add this entry by itself, and it would outlive an uninstall.
            Setting(_config(env), ("plugins", plugin), {"enabled": _is_enabled(env, "plugins", plugin)}),
        ]

    def servers(self, env: Env, command: Command) -> list[Server]:
        keys = ("extensions", "holdover")
        entry = {"enabled": _is_enabled(env, *keys), "type": "stdio", "name": "holdover"}
        entry |= {"cmd": command.mcp[0], "args": command.mcp[1:]}
        return [
            Server(_config(env), keys, entry | ({"envs": command.variables} if command.variables else {}))
        ]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        for keys in (("extensions", "holdover"), ("plugins", _plugin(env))):
            if not _is_enabled(env, *keys):
                yield Advice(
                    f"holdover is not enabled under {keys[0]} in {_config(env)}", "set enabled to true"
                )
        shared = os.path.join(moved_root(env) or user_home(env), ".config", "goose", "settings.json")
        yield from barred(shared, "disabledPlugins")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {own_folder(env, "config"): (".goosehints", "AGENTS.md")}


SETUP = GooseSetup()
