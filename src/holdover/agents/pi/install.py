"""pi is wired with one extension file, which it loads without being told."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.pi import root
from holdover.agents.setup import Change, Command, File, Server, Setup, listed, settings
from holdover.reports import Advice


class PiSetup(Setup):
    variables = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        path = os.path.join(root(env), "extensions", "holdover.js")
        return [File(path, command.javascript(__package__, "extension.js"))]

    def servers(self, env: Env, command: Command) -> list[Server]:
        entry = {**command.server(), "exposure": "direct"}  # else only its scripts can call the tools
        return [Server(os.path.join(root(env), "mcp.json"), ("mcpServers", "holdover"), entry)]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = os.path.join(root(env), "settings.json")
        for rule in map(str, listed(settings(path), "extensions")):
            if rule.startswith(("-", "!")) and rule.endswith("holdover.js"):
                yield Advice(f"the extension is switched off in {path}", f"take {rule} off the list there")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("AGENTS.md", "APPEND_SYSTEM.md")}


SETUP = PiSetup()
