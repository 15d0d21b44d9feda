"""Kimi Code is wired with `[[hooks]]` in its config.toml, which it refuses if one has an unknown field."""

from __future__ import annotations

import os
from dataclasses import dataclass

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.kimi_code import root
from holdover.agents.kimi_code.hook import WIRE, config_file
from holdover.agents.setup import Change, Command, Server, Setup, listed, lookup
from holdover.agents.setup.document import Document
from holdover.reports import Advice


@dataclass
class HookTable(Change):
    event: str
    command: Command

    def _ours(self, document: Document) -> dict[int, str]:
        """By its index, the command of each table that runs Holdover at this event."""
        return {
            index: hook["command"]
            for index, hook in enumerate(listed(document.get(()), "hooks"))
            if lookup(hook, "event") == self.event
            and wired.runs_hook(lookup(hook, "command"), self.command.agent)
        }

    def make(self, document: Document) -> None:
        ours = list(self._ours(document).values())
        line = self.command.line_among(ours or document.get(("hooks",)))
        if ours != [line]:
            self.undo(document)
            table = {"event": self.event, "command": line, "timeout": 10}
            document.put(("hooks", len(document.items(("hooks",)))), table)

    def undo(self, document: Document) -> None:
        for index in reversed(self._ours(document)):
            document.drop(("hooks", index))


class KimiSetup(Setup):
    variables = ("KIMI_CODE_HOME",)
    limit = Advice(
        "Kimi Code asks before it calls Holdover's tools, and 2.1 ignores the allow rules in its config.toml",
        'choose "Approve for this session" when it asks',
    )

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return [HookTable(config_file(env), event, command) for event in WIRE.events]

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [Server(os.path.join(root(env), "mcp.json"), ("mcpServers", "holdover"), command.server())]

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("AGENTS.md",)}


SETUP = KimiSetup()
