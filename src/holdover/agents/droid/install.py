"""Droid is wired with command hooks, in the one file that it takes the user's hooks from.

A new `hooks.json` would switch off the hooks in `settings.json`, so none is ever made.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass

from holdover.agents.base import Env
from holdover.agents.droid import root
from holdover.agents.droid.hook import WIRE
from holdover.agents.setup import Change, Command, Hook, Server, Setup, lookup, settings
from holdover.agents.setup.document import Document
from holdover.reports import Advice


@dataclass
class Stale(Hook):
    """Our hook in a file that Droid has stopped reading. It is never added, and always removed."""

    def make(self, document: Document) -> None:
        self.undo(document)


def _hook_files(env: Env) -> list[tuple[str, tuple[str, ...]]]:
    """Each with the keys of its table of events. Only the first counts."""
    own = [os.path.join(root(env), "hooks.json"), os.path.join(root(env), "hooks", "hooks.json")]
    general = (os.path.join(root(env), "settings.json"), ("hooks",))
    return [*((path, ()) for path in own if os.path.isfile(path)), general]


class DroidSetup(Setup):
    variables = ("FACTORY_HOME_OVERRIDE",)

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return [
            (Stale if number else Hook)(path, event, command, {"timeout": 10}, table=table)
            for number, (path, table) in enumerate(_hook_files(env))
            for event in WIRE.events
        ]

    def servers(self, env: Env, command: Command) -> list[Server]:
        entry = {"type": "stdio", **command.server()}
        return [Server(os.path.join(root(env), "mcp.json"), ("mcpServers", "holdover"), entry)]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path, table = _hook_files(env)[0]
        if lookup(settings(path), *table, "hooksDisabled") is True:
            yield Advice(f"hooksDisabled is set in {path}", "remove that key")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("AGENTS.md",)}


SETUP = DroidSetup()
