"""Qwen Code is wired with command hooks in its user settings."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.agents import setup
from holdover.agents.base import Env
from holdover.agents.qwen_code import root
from holdover.agents.qwen_code.hook import settings_file
from holdover.agents.setup import Change, Command, Server, Setup
from holdover.reports import Advice


class QwenCodeSetup(Setup):
    variables = ("QWEN_HOME", "QWEN_RUNTIME_DIR")
    project_memory_files = ("QWEN.md",)

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        # Older releases count in milliseconds, and newer ones take a number this large for those.
        return setup.command_hooks(settings_file(env), command, {"timeout": 10_000})

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [Server(settings_file(env), ("mcpServers", "holdover"), command.server())]

    def permissions(self, env: Env) -> list[Change]:
        return [setup.mcp_rules(settings_file(env))]

    def guarded_tools(self, env: Env) -> list[str]:
        return setup.guarded_by_rules(settings_file(env))

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = settings_file(env)
        if setup.lookup(setup.settings(path), "disableAllHooks") is True:
            yield Advice(f"disableAllHooks is set in {path}", "remove that key")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("QWEN.md",)}


SETUP = QwenCodeSetup()
