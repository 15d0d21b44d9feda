"""Cline is wired with one plugin file, since it drops what its hook scripts print."""

from __future__ import annotations

from collections.abc import Iterator
from os.path import join

from holdover.agents.base import Env, folder
from holdover.agents.cline import data, root
from holdover.agents.setup import Change, Command, File, Server, Setup, listed, settings
from holdover.reports import Advice


class ClineSetup(Setup):
    variables = ("CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR", "CLINE_MCP_SETTINGS_PATH")
    project_memory_files = (".clinerules", ".clinerules/*.md", ".cline/rules/*.md")

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return [File(join(root(env), "plugins", "holdover.js"), command.javascript(__package__, "plugin.js"))]

    def servers(self, env: Env, command: Command) -> list[Server]:
        path = folder(env, "CLINE_MCP_SETTINGS_PATH", data(env), "settings", "cline_mcp_settings.json")
        return [Server(path, ("mcpServers", "holdover"), command.server())]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = folder(env, "CLINE_GLOBAL_SETTINGS_PATH", data(env), "settings", "global-settings.json")
        if join(root(env), "plugins", "holdover.js") in listed(settings(path), "disabledPlugins"):
            yield Advice(f"disabledPlugins names holdover.js in {path}", "take it off that list")


SETUP = ClineSetup()
