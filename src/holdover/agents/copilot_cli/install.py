"""Copilot CLI is wired with a file of hooks that is ours alone."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.copilot_cli import root
from holdover.agents.copilot_cli.hook import WIRE, hooks_file
from holdover.agents.setup import MARK, Change, Command, File, Server, Setup, lookup, settings
from holdover.reports import Advice


class CopilotCliSetup(Setup):
    variables = ("COPILOT_HOME",)
    project_memory_files = (".github/copilot-instructions.md", ".github/instructions/*.instructions.md")

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        shell = "powershell" if command.windows else "bash"
        held, hooks = settings(hooks_file(env)), {}
        for event in WIRE.events:
            line = command.line_among(lookup(held, "hooks", event))
            hooks[event] = [{"type": "command", shell: line, "timeoutSec": 10}]
        content = {"version": 1, "description": MARK, "hooks": hooks}
        return [File(hooks_file(env), json.dumps(content, indent=2) + "\n")]

    def servers(self, env: Env, command: Command) -> list[Server]:
        entry = {"type": "local", **command.server(), "tools": ["*"]}
        return [Server(os.path.join(root(env), "mcp-config.json"), ("mcpServers", "holdover"), entry)]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        for name in ("settings.json", "config.json"):  # older releases keep the settings in the second
            path = os.path.join(root(env), name)
            if lookup(settings(path), "disableAllHooks") is True:
                yield Advice(f"disableAllHooks is set in {path}", "remove that key")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("copilot-instructions.md",)}


SETUP = CopilotCliSetup()
