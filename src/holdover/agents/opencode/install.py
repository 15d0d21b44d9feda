"""OpenCode is wired with one plugin file, which it loads without being told."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.opencode import config_folders, root
from holdover.agents.setup import Change, Command, File, Server, Setup, listed, lookup, settings
from holdover.reports import Advice

_SERVER = ("mcp", "holdover")


class OpenCodeSetup(Setup):
    name = "opencode"
    variables = ("OPENCODE_DB",)

    def folders(self, env: Env) -> list[str]:
        return [*config_folders(env, self.name), root(env, self.name)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        plugin = command.javascript(__package__, "plugin.js")
        folders = config_folders(env, self.name)
        return [File(os.path.join(folder, "plugins", "holdover.js"), plugin) for folder in folders]

    def _settings_files(self, folder: str) -> list[str]:
        return [os.path.join(folder, f"{self.name}.{suffix}") for suffix in ("json", "jsonc")]

    def servers(self, env: Env, command: Command) -> list[Server]:
        def rank(path: str) -> tuple[bool, bool]:
            return lookup(settings(path), *_SERVER) is not None, os.path.exists(path)

        paths = [max(self._settings_files(folder), key=rank) for folder in config_folders(env, self.name)]
        variables = {"environment": command.variables} if command.variables else {}
        return [
            Server(path, _SERVER, {"type": "local", "command": command.mcp, **variables}) for path in paths
        ]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        pure = f"{self.name.upper()}_PURE"
        if env.get(pure, "").lower() in ("1", "true"):
            yield Advice(f"{pure} turns plugins off", "unset it")
        for path in self._settings_files(config_folders(env, self.name)[-1]):
            # In 2.x a minus takes a plugin out, and a later entry can put it back.
            entries = listed(settings(path), "plugins")
            ours = [entry for entry in entries if entry in ("-holdover", "-*", "holdover", "*")]
            if ours and ours[-1].startswith("-"):
                yield Advice(f"plugins has {ours[-1]} in {path}", 'add "holdover" at the end of that list')

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return dict.fromkeys(config_folders(env, self.name), ("AGENTS.md",))


SETUP = OpenCodeSetup()
