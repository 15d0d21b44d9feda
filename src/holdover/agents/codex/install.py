"""Codex is wired with command hooks in hooks.json, which run once the user has approved them."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from holdover import agents
from holdover.agents.base import Env
from holdover.agents.codex import AGENT, root
from holdover.agents.setup import (
    Change,
    Command,
    Hook,
    Server,
    Setup,
    is_plain_json,
    lookup,
    settings,
    switched_off,
    variables,
)
from holdover.reports import Advice

TIMEOUT, END_TIMEOUT = 10, 3  # seconds; Codex warns of more at the end


class CodexSetup(Setup):
    variables = ("CODEX_HOME",)
    project_memory_files = ("AGENTS.override.md",)

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return [*_hooks(env, command)]

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [Server(_config_file(env), ("mcp_servers", "holdover"), command.server(variables(env)))]

    def trusted(self, env: Env) -> bool:
        states = list(_states(env))
        return bool(states) and all(lookup(state, "trusted_hash") == wanted for state, wanted in states)

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = os.path.join(root(env), "hooks.json")
        if not is_plain_json(path, bom=False):
            yield Advice(
                f"{path} is not plain JSON, so Codex ignores it",
                "take out its comments, trailing commas and byte-order mark",
            )
        if strange := set(settings(path) or ()) - {"hooks", "description"}:
            yield Advice(
                f"Codex ignores {path}, which has keys that it does not know",
                f"remove {', '.join(sorted(strange))} from it",
            )
        yield from switched_off(_config_file(env), "features.hooks", "features.codex_hooks")
        if any(lookup(state, "enabled") is False for state, _ in _states(env)):
            yield Advice("Holdover's hooks are switched off in Codex", "switch them on with /hooks")
        if not self.trusted(env):
            yield Advice(
                "Codex runs no hook until you approve it",
                'start `codex` and trust Holdover\'s hooks when it says "Hooks need review"',
            )

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("AGENTS.md", "AGENTS.override.md")}


def _hooks(env: Env, command: Command) -> list[Hook]:
    path = os.path.join(root(env), "hooks.json")
    return [
        Hook(path, event, command, {"timeout": END_TIMEOUT if moment == "end" else TIMEOUT}, positional=True)
        for event, moment in agents.wire(AGENT.name).events.items()
    ]


def _config_file(env: Env) -> str:
    return os.path.join(root(env), "config.toml")


def _states(env: Env) -> Iterator[tuple[Any, str]]:
    """For each hook of ours: what config.toml records of it, and the hash that would mean "approved"."""
    recorded = lookup(settings(_config_file(env)), "hooks", "state")
    # Codex resolves links in CODEX_HOME, but not in its default folder.
    folder = os.path.realpath(root(env)) if env.get("CODEX_HOME") else root(env)
    for hook in _hooks(env, Command(AGENT.name, [])):
        held = settings(hook.path)
        label = re.sub(r"\B[A-Z]", r"_\g<0>", hook.event).lower()
        for number, index in hook.places(held):
            group = held["hooks"][hook.event][number]
            identity = {**group, "event_name": label, "hooks": [{"async": False, **group["hooks"][index]}]}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            state = lookup(recorded, f"{os.path.join(folder, 'hooks.json')}:{label}:{number}:{index}")
            yield state, "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


SETUP = CodexSetup()
