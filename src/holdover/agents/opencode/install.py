"""OpenCode is wired with one plugin file, which it loads without being told."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.opencode import config_folder, root
from holdover.agents.setup import Change, Command, File, Server, Setup, lookup, settings
from holdover.reports import Advice


class OpenCodeSetup(Setup):
    variables = ("OPENCODE_DB",)

    def folders(self, env: Env) -> list[str]:
        return [config_folder(env), root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        path = os.path.join(config_folder(env), "plugins", "holdover.js")
        return [File(path, command.javascript(__package__, "plugin.js"))]

    def servers(self, env: Env, command: Command) -> list[Server]:
        keys = ("mcp", "holdover")
        paths = [os.path.join(config_folder(env), name) for name in ("opencode.json", "opencode.jsonc")]
        path = max(paths, key=lambda path: (lookup(settings(path), *keys) is not None, os.path.exists(path)))
        variables = {"environment": command.variables} if command.variables else {}
        return [Server(path, keys, {"type": "local", "command": command.mcp, **variables})]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        if env.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            yield Advice("OPENCODE_PURE turns plugins off", "unset it")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {config_folder(env): ("AGENTS.md",)}


SETUP = OpenCodeSetup()
