"""Which of an agent's command hooks run Holdover. A hook asks this too, so it loads nothing of `setup`."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

# If Holdover is deleted or broken, the agent must see a silent success: some take a failure as "block".
SH_END = " 2>/dev/null || true"


def plain_json(path: str, encoding: str = "utf-8") -> dict[str, Any]:
    """What a settings file holds for a strict parser. Nothing if it cannot be read."""
    try:
        with open(path, encoding=encoding) as file:
            held = json.load(file)
    except (OSError, ValueError, RecursionError):
        return {}
    return held if isinstance(held, dict) else {}


def lookup(value: Any, *keys: str | int) -> Any:
    """What lies at these keys and indexes, or None."""
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            return None
    return value


def places(settings: Any, event: str, agent: str) -> Iterator[tuple[int, int]]:
    """Where Holdover is among the hooks of an event: the number of the group, and its own in that group."""
    groups = lookup(settings, "hooks", event)
    for number, group in enumerate(groups if isinstance(groups, list) else []):
        hooks = lookup(group, "hooks")
        for index, hook in enumerate(hooks if isinstance(hooks, list) else []):
            if runs_hook(lookup(hook, "command"), agent):
                yield number, index


def runs_hook(line: object, agent: str) -> bool:
    """Whether a shell line runs this agent's hook and nothing else, from wherever Holdover was then."""
    return _program(line, agent) is not None


def is_portable(program: object) -> bool:
    """Whether a program is named through a variable, ~ or PATH. Only a user writes that, to share it."""
    return isinstance(program, str) and bool(re.match(r"[$~%]|holdover(?:\.exe)?$", program))


def portable_lines(hooks: object, agent: str) -> Iterator[tuple[str, str]]:
    """Each line at any depth of these settings that runs the agent's hook with such a program, and that."""
    if isinstance(hooks, dict | list):
        for each in hooks.values() if isinstance(hooks, dict) else hooks:
            yield from portable_lines(each, agent)
    elif (program := _program(hooks, agent)) and is_portable(program):
        yield str(hooks), program


def can_start(settings: Any, event: str, agent: str) -> bool:
    """Whether a hook of Holdover's at this event names a program that is still there."""
    lines = (
        lookup(settings, "hooks", event, n, "hooks", i, "command") for n, i in places(settings, event, agent)
    )
    return any(is_there(_program(line, agent)) for line in lines)


def is_there(program: object) -> bool:
    """One that is left to PATH is taken to be."""
    return isinstance(program, str) and (not os.path.isabs(program) or os.access(program, os.X_OK))


def by_plugin(env: Mapping[str, str]) -> bool:
    """Whether the marketplace's plugin started this process, and not the wiring of `holdover install`."""
    return env.get("HOLDOVER_PLUGIN") == "1"


def plugin_entries(plugins: object) -> dict[str, Any]:
    """Holdover's in an agent's table of plugins, whatever the marketplace is called."""
    entries = plugins.items() if isinstance(plugins, dict) else ()
    return {name: entry for name, entry in entries if name.startswith("holdover@")}


def _program(line: object, agent: str) -> str | None:
    """The program in a line that `runs_hook`."""
    if not isinstance(line, str):
        return None
    if wrapped := re.fullmatch(r'powershell -NoProfile -Command ".*try \{ & (.+) \} catch.*"', line):
        line = wrapped[1]
    try:
        words = shlex.split(line.removesuffix(SH_END))
    except ValueError:
        return None
    while words and re.match(r"HOLDOVER_\w+=", words[0]):
        del words[0]
    if len(words) < 3 or words[-2:] != ["hook", agent]:
        return None
    if len(words) == 3:
        return words[0] if os.path.basename(words[0]) in ("holdover", "holdover.exe") else None
    return words[0] if words[1:-2] == ["-P", "-m", "holdover"] else None
