"""OpenClaw is wired with a plugin, which its settings must allow to see the conversation."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from holdover.agents.base import Env, folder
from holdover.agents.openclaw import root
from holdover.agents.setup import (
    MARK,
    Change,
    Command,
    File,
    Item,
    Server,
    Setting,
    Setup,
    barred,
    switched_off,
    variables,
)
from holdover.reports import Advice

PACKAGE = {
    "name": "holdover",
    "version": "1.0.0",
    "description": MARK,
    "type": "module",
    "openclaw": {"extensions": ["./index.js"]},
}
MANIFEST = {
    "id": "holdover",
    "name": "Holdover",
    "description": MARK,
    "activation": {"onStartup": True},
    "configSchema": {"type": "object", "additionalProperties": False},
}


class OpenClawSetup(Setup):
    variables = ("OPENCLAW_HOME", "OPENCLAW_PROFILE", "OPENCLAW_STATE_DIR")
    reload = "If OpenClaw's gateway is running, restart it: `openclaw gateway restart`."

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        plugin, config = os.path.join(root(env), "extensions", "holdover"), _config_file(env)
        return [
            File(os.path.join(plugin, "index.js"), command.javascript(__package__, "plugin.js")),
            File(os.path.join(plugin, "package.json"), json.dumps(PACKAGE, indent=2) + "\n"),
            File(os.path.join(plugin, "openclaw.plugin.json"), json.dumps(MANIFEST, indent=2) + "\n"),
            Setting(config, ("plugins", "entries", "holdover"), {"hooks": {"allowConversationAccess": True}}),
            Item(config, ("plugins", "allow"), "holdover", allowlist=True),
        ]

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [Server(_config_file(env), ("mcp", "servers", "holdover"), command.server(variables(env)))]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path, ours = _config_file(env), "plugins.entries.holdover"
        switches = ("plugins.enabled", f"{ours}.enabled", f"{ours}.hooks.allowPromptInjection")
        yield from switched_off(path, *switches)
        yield from barred(path, "plugins.deny")

    def project_skill_folders(self, env: Env, project: str) -> list[str]:
        return [os.path.join(root(env), "skills")]

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("workspace/MEMORY.md", "workspace/USER.md", "workspace/AGENTS.md")}


def _config_file(env: Env) -> str:
    return folder(env, "OPENCLAW_CONFIG_PATH", root(env), "openclaw.json")


SETUP = OpenClawSetup()
