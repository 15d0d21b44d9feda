"""Gemini CLI is wired with an extension: unlike hooks in its settings, it also runs in untrusted folders."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from holdover.agents.base import Env
from holdover.agents.gemini_cli import extension_folder, hooks_file, root
from holdover.agents.setup import (
    ALLOWED_TOOLS,
    MARK,
    Change,
    Command,
    File,
    Server,
    Setup,
    barred,
    command_hooks,
    listed,
    settings,
    switched_off,
)
from holdover.places import user_home
from holdover.reports import Advice

MANIFEST = {"name": "holdover", "version": "1.0.0", "description": MARK}
POLICY_FILE = "zz-holdover.toml"  # of rules with one priority, the one that is read first wins
# The lowest priority, so that the user's own rules come first. Plan mode keeps its own restrictions.
POLICY_RULE = """
[[rule]]
mcpName = "holdover"
toolName = "{tool}"
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
"""


class GeminiCliSetup(Setup):
    variables = ("GEMINI_CLI_HOME",)
    project_memory_files = ("GEMINI.md",)

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        manifest = os.path.join(extension_folder(env), "gemini-extension.json")
        return [
            *command_hooks(hooks_file(env), command, {"name": "holdover", "timeout": 10_000}),
            File(manifest, json.dumps(MANIFEST, indent=2) + "\n"),
        ]

    def servers(self, env: Env, command: Command) -> list[Server]:
        path = os.path.join(root(env), "settings.json")
        return [Server(path, ("mcpServers", "holdover"), command.server())]

    def permissions(self, env: Env) -> list[Change]:
        """An extension's policy cannot allow, and `tools.allowed` would outrank the user's policies."""
        rules = "".join(POLICY_RULE.format(tool=tool) for tool in ALLOWED_TOOLS)
        return [File(os.path.join(root(env), "policies", POLICY_FILE), f"# {MARK}\n{rules}")]

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = os.path.join(root(env), "settings.json")
        yield from switched_off(path, "hooksConfig.enabled")
        yield from barred(path, "hooksConfig.disabled")
        enablement = settings(os.path.join(root(env), "extensions", "extension-enablement.json"))
        everywhere = "!/" + user_home(env).replace("\\", "/").strip("/") + "/*"
        if everywhere in listed(enablement, "holdover", "overrides"):
            yield Advice("the extension is disabled", "run `gemini extensions enable holdover`")

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("GEMINI.md",)}


SETUP = GeminiCliSetup()
