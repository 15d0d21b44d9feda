"""Claude Code is wired with command hooks in its user settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from holdover.agents.base import Env
from holdover.agents.claude_code import root, settings_file
from holdover.agents.setup import (
    ALLOWED_TOOLS,
    AllowRules,
    Change,
    Command,
    Server,
    Setup,
    command_hooks,
    is_plain_json,
    listed,
    lookup,
    settings,
)
from holdover.places import user_home
from holdover.reports import Advice

SERVER_RULE = "mcp__holdover"  # stands for all of the server's tools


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

    def permissions(self, env: Env) -> list[Change]:
        rules = tuple(_rule(tool) for tool in ALLOWED_TOOLS)
        barred = tuple(_rule(tool) for tool in self.guarded_tools(env))
        return [AllowRules(settings_file(env), ("permissions", "allow"), rules, barred)]

    def guarded_tools(self, env: Env) -> list[str]:
        """A rule in another of its files needs no care: Claude Code puts any deny or ask before an allow."""
        held = settings(settings_file(env))
        guards = [*listed(held, "permissions", "deny"), *listed(held, "permissions", "ask")]
        return [tool for tool in ALLOWED_TOOLS if any(_covers(guard, tool) for guard in guards)]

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


def _rule(tool: str) -> str:
    return f"{SERVER_RULE}__{tool}"


def _covers(rule: object, tool: str) -> bool:
    return isinstance(rule, str) and (rule == SERVER_RULE or fnmatchcase(_rule(tool), rule))


SETUP = ClaudeCodeSetup()
