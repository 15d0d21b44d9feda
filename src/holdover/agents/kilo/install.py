"""Kilo loads OpenCode's plugin from a folder of its own."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.opencode import config_folders
from holdover.agents.opencode.install import OpenCodeSetup
from holdover.agents.setup import Command, Server, settings
from holdover.agents.values import mapping
from holdover.reports import Advice


class KiloSetup(OpenCodeSetup):
    name = "kilo"
    variables = ("KILO_DB",)

    def _is_unused(self, env: Env) -> bool:
        """If Kilo's first start finds any setting, it takes that for an upgrade and allows every command."""
        folder = config_folders(env, self.name)[0]
        if os.path.exists(os.path.join(folder, ".bash-permission-migrated")):
            return False
        return all(set(mapping(settings(path))) <= {"$schema"} for path in self._settings_files(folder))

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [] if self._is_unused(env) else super().servers(env, command)

    def obstacles(self, env: Env) -> Iterator[Advice]:
        yield from super().obstacles(env)
        if self._is_unused(env):
            yield Advice(
                "no MCP server yet: a setting made before Kilo's first start would allow every command",
                "start `kilo` once, then run `holdover install` again",
            )


SETUP = KiloSetup()
