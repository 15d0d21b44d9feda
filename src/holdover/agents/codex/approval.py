"""Codex runs a hook only while config.toml holds the hash that the user approved for it."""

from __future__ import annotations

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.codex import AGENT, root

FILE_KEYS = frozenset(("hooks", "description"))  # Codex ignores a hooks.json that has any other
SWITCHES = ("features.hooks", "features.codex_hooks")


@dataclass
class State:
    approved: bool
    enabled: bool


def hooks_file(env: Env) -> str:
    return os.path.join(root(env), "hooks.json")


def config_file(env: Env) -> str:
    return os.path.join(root(env), "config.toml")


def will_run(env: Env, event: str) -> bool:
    """Whether Codex will call the hook that `install` wrote for this event. False on any doubt."""
    hooks = wired.plain_json(hooks_file(env))
    config = _config(env)
    if set(hooks) - FILE_KEYS or any(wired.lookup(config, *key.split(".")) is False for key in SWITCHES):
        return False
    is_let = any(state.approved and state.enabled for state in states(env, event, hooks, config))
    return is_let and wired.can_start(hooks, event, AGENT.name)


def plugins(env: Env) -> list[str]:
    """The names under which Holdover's plugin is switched on."""
    entries = wired.plugin_entries(_config(env).get("plugins"))
    return [name for name, entry in entries.items() if wired.lookup(entry, "enabled") is not False]


def plugin_states(env: Env, event: str) -> Iterator[State]:
    """Codex also hashes a plugin's content. That of an approval is compared with that of the start's."""
    recorded = wired.lookup(_config(env), "hooks", "state")
    for name in plugins(env):
        own, start = (
            wired.lookup(recorded, f"{name}:hooks/hooks.json:{_label(each)}:0:0")
            for each in (event, "SessionStart")
        )
        is_same = wired.lookup(own, "trusted_content_hash") == wired.lookup(start, "trusted_content_hash")
        yield State(
            approved=bool(wired.lookup(own, "trusted_hash")) and is_same,
            enabled=wired.lookup(own, "enabled") is not False,
        )


def _config(env: Env) -> dict[str, Any]:
    try:
        with open(config_file(env), "rb") as file:
            return tomllib.load(file)
    except (OSError, ValueError):
        return {}


def _label(event: str) -> str:
    return re.sub(r"\B[A-Z]", r"_\g<0>", event).lower()


def states(env: Env, event: str, hooks: Any, config: Any) -> Iterator[State]:
    """Of each hook of ours at this event, given what hooks.json and config.toml hold."""
    # Codex resolves links in CODEX_HOME, but not in its default folder.
    folder = os.path.realpath(root(env)) if env.get("CODEX_HOME") else root(env)
    label = _label(event)
    for number, index in wired.places(hooks, event, AGENT.name):
        group = hooks["hooks"][event][number]
        identity = {**group, "event_name": label, "hooks": [{"async": False, **group["hooks"][index]}]}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        wanted = "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()
        key = f"{os.path.join(folder, 'hooks.json')}:{label}:{number}:{index}"
        recorded = wired.lookup(config, "hooks", "state", key)
        yield State(
            approved=wired.lookup(recorded, "trusted_hash") == wanted,
            enabled=wired.lookup(recorded, "enabled") is not False,
        )
