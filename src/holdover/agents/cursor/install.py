"""Cursor is wired with command hooks in hooks.json, which the editor and the CLI share."""

from __future__ import annotations

import os

from holdover.agents.base import Env
from holdover.agents.cursor import root
from holdover.agents.cursor.hook import WIRE
from holdover.agents.cursor.transcript import cli_folders
from holdover.agents.setup import ALLOWED_TOOLS, AllowRules, Change, Command, Server, Setup
from holdover.agents.setup.changes import FlatHook


class CursorSetup(Setup):
    variables = ("CURSOR_CONFIG_DIR",)
    project_memory_files = (".cursorrules", ".cursor/rules/*.mdc")

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return [FlatHook(os.path.join(root(env), "hooks.json"), event, command) for event in WIRE.events]

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [Server(os.path.join(root(env), "mcp.json"), ("mcpServers", "holdover"), command.server())]

    def permissions(self, env: Env) -> list[Change]:
        """The CLI's, once it has made its file. A list for the editor would replace the user's own."""
        paths = filter(os.path.isfile, (os.path.join(each, "cli-config.json") for each in cli_folders(env)))
        rules = tuple(f"Mcp(holdover:{tool})" for tool in ALLOWED_TOOLS)
        return [AllowRules(path, ("permissions", "allow"), rules) for path in dict.fromkeys(paths)]


SETUP = CursorSetup()
