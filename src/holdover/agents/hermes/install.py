"""Hermes is wired with a plugin in each profile. That needs no consent, and leaves the memory slot free."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.hermes import homes, memory, root
from holdover.agents.setup import MARK, Change, Command, File, Item, Server, Setup, barred, variables
from holdover.reports import Advice

MANIFEST = f"name: holdover\nversion: 1.0.0\ndescription: {MARK}\n"


class HermesSetup(Setup):
    variables = ("HERMES_HOME",)
    project_memory_files = (".hermes.md", "HERMES.md")
    own_memory = memory
    reload = "If Hermes' gateway is running, restart it: `hermes gateway restart`."

    def folders(self, env: Env) -> list[str]:
        return homes(env)

    def changes(self, env: Env, command: Command) -> list[Change]:
        code = command.python(__package__, "plugin.py")
        return [
            change
            for profile in self.folders(env)
            for change in (
                File(os.path.join(profile, "plugins", "holdover", "__init__.py"), code),
                File(os.path.join(profile, "plugins", "holdover", "plugin.yaml"), MANIFEST),
                Item(os.path.join(profile, "config.yaml"), ("plugins", "enabled"), "holdover"),
            )
        ]

    def servers(self, env: Env, command: Command) -> list[Server]:
        entry = command.server(variables({**env, "HERMES_HOME": homes(env)[0]}))
        paths = (os.path.join(profile, "config.yaml") for profile in self.folders(env))
        return [Server(path, ("mcp_servers", "holdover"), entry) for path in paths]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        for profile in self.folders(env):
            yield from barred(os.path.join(profile, "config.yaml"), "plugins.disabled")

    def skill_folders(self, env: Env) -> list[str]:
        return [os.path.join(profile, "skills") for profile in homes(env)]

    def project_skill_folders(self, env: Env, project: str) -> list[str]:
        return self.skill_folders(env)

    def asks_before_skills(self, env: Env, folder: str) -> bool:
        return folder in self.skill_folders(env) and memory.wants_approval(os.path.dirname(folder), "skills")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("memories/MEMORY.md", "memories/USER.md")}


SETUP = HermesSetup()
