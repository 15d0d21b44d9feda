"""Claude Code is wired with command hooks in its user settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.claude_code import AGENT, managed, root, settings_file
from holdover.agents.claude_code.managed import PLUGINS_ONLY, Managed
from holdover.agents.setup import (
    Change,
    Command,
    Server,
    Setup,
    command_hooks,
    guarded_by_rules,
    is_plain_json,
    listed,
    lookup,
    mcp_rules,
    settings,
)
from holdover.places import expand, user_home
from holdover.reports import Advice

_USE_THE_PLUGIN = "use Holdover's plugin, or ask your administrator"


class ClaudeCodeSetup(Setup):
    variables = ("CLAUDE_CONFIG_DIR",)
    project_memory_files = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/*.md")

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return command_hooks(settings_file(env), command, {"timeout": 10})

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [Server(_servers_file(env), ("mcpServers", "holdover"), {"type": "stdio", **command.server()})]

    def has_plugin(self, env: Env) -> bool:
        own = wired.plugin_entries(lookup(settings(settings_file(env)), "enabledPlugins"))
        return any(value is True for value in (own | Managed(env).plugin_entries()).values())

    def starts_two_servers(self, env: Env) -> bool:
        program = lookup(wired.plain_json(_servers_file(env), "utf-8-sig"), "mcpServers", "holdover")
        is_ours = listed(program, "args")[-3:] == ["mcp", "--agent", AGENT.name]
        is_barred = Managed(env).only_plugins_bring("mcp")
        return is_ours and wired.is_there(program.get("command")) and not is_barred

    def permissions(self, env: Env) -> list[Change]:
        return [mcp_rules(settings_file(env))]

    def guarded_tools(self, env: Env) -> list[str]:
        """A rule in another of its files needs no care: Claude Code puts any deny or ask before an allow."""
        return guarded_by_rules(settings_file(env))

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = settings_file(env)
        if not is_plain_json(path, bom=True):
            yield Advice(
                f"{path} is not plain JSON, so Claude Code ignores it",
                "take out its comments and trailing commas",
            )
        if lookup(settings(path), "disableAllHooks") is True:
            yield Advice(f"disableAllHooks is set in {path}", "remove that key")
        yield from _managed_obstacles(Managed(env), has_plugin=self.has_plugin(env))

    def skill_folders(self, env: Env) -> list[str]:
        return [os.path.join(root(env), "skills")]

    def project_skill_folders(self, env: Env, project: str) -> list[str]:
        return [os.path.join(project, ".claude", "skills")]

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        slug = re.sub(r"[^A-Za-z0-9]", "-", project)
        found = {root(env): ("CLAUDE.md", "rules/*.md"), managed.folder(env): ("CLAUDE.md",)}
        memory = _moved_memory(env, project) or os.path.join(root(env), "projects", slug, "memory")
        return found | {memory: (*found.get(memory, ()), "*.md")}


def _servers_file(env: Env) -> str:
    return os.path.join(root(env) if env.get("CLAUDE_CONFIG_DIR") else user_home(env), ".claude.json")


def _moved_memory(env: Env, project: str) -> str | None:
    """A project's shared settings are not asked: whoever wrote the repository could name any folder."""
    files = (os.path.join(project, ".claude", "settings.local.json"), settings_file(env))
    for held in (Managed(env).values, *(wired.plain_json(path, "utf-8-sig") for path in files)):
        if isinstance(named := held.get("autoMemoryDirectory"), str):
            path = expand(named, user_home(env))
            return path if os.path.isabs(path) and "\0" not in path else None
    return None


def _managed_obstacles(rules: Managed, *, has_plugin: bool) -> Iterator[Advice]:
    if key := rules.bar_to_hooks(of_plugin=has_plugin):
        fixes = {
            PLUGINS_ONLY: _USE_THE_PLUGIN,
            "allowManagedHooksOnly": "ask your administrator to enable Holdover's plugin there",
        }
        problem = f"{key} in {rules.file_of[key]} keeps Holdover's hooks from running"
        yield Advice(problem, fixes.get(key, "ask your administrator"))
    for part, words in (("mcp", "MCP server"), ("skills", "skills")):
        if rules.only_plugins_bring(part) and not has_plugin:
            problem = f"{PLUGINS_ONLY} in {rules.file_of[PLUGINS_ONLY]} keeps out Holdover's {words}"
            yield Advice(problem, _USE_THE_PLUGIN)


SETUP = ClaudeCodeSetup()
