"""Claude Code is wired with command hooks in its user settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.claude_code import root, settings_file
from holdover.agents.setup import (
    Change,
    Command,
    Server,
    Setup,
    command_hooks,
    is_plain_json,
    lookup,
    settings,
)
from holdover.places import user_home
from holdover.reports import Advice


class ClaudeCodeSetup(Setup):
    variables = ("CLAUDE_CONFIG_DIR",)
    project_memory_files = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/*.md")

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return command_hooks(settings_file(env), command, {"timeout": 10})

    def servers(self, env: Env, command: Command) -> list[Server]:
        path = os.path.join(root(env) if env.get("CLAUDE_CONFIG_DIR") else user_home(env), ".claude.json")
        return [Server(path, ("mcpServers", "holdover"), {"type": "stdio", **command.server()})]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = settings_file(env)
        if not is_plain_json(path, bom=True):
            yield Advice(
                f"{path} is not plain JSON, so Claude Code ignores it",
                "take out its comments and trailing commas",
            )
        if lookup(settings(path), "disableAllHooks") is True:
            yield Advice(f"disableAllHooks is set in {path}", "remove that key")

    def skill_folders(self, env: Env) -> list[str]:
        return [os.path.join(root(env), "skills")]

    def project_skill_folders(self, env: Env, project: str) -> list[str]:
        return [os.path.join(project, ".claude", "skills")]

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        slug = re.sub(r"[^A-Za-z0-9]", "-", project)
        return {root(env): ("CLAUDE.md", "rules/*.md", f"projects/{slug}/memory/*.md")}


SETUP = ClaudeCodeSetup()
