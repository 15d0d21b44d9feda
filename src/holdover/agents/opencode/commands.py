"""The templates of OpenCode's slash commands: in Markdown files, in its settings, and built in."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from holdover.agents import templates
from holdover.agents.base import Env
from holdover.agents.opencode import config_folders
from holdover.agents.setup import json_text
from holdover.agents.values import mapping, string

_OTHER_TEXT = "!`…`"  # which changes from release to release
_INIT = (
    f"Create or update `AGENTS.md` for this repository. {_OTHER_TEXT} "
    f"User-provided focus or constraints (honor these): $ARGUMENTS ## How to investigate {_OTHER_TEXT}"
)


def texts(env: Env, cwd: str | None, agent: str, in_project: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    project = [Path(cwd), *Path(cwd).parents] if cwd else []
    own = config_folders(env, agent) + [str(folder / name) for folder in project for name in in_project]
    yield "init", _INIT
    yield from templates.in_folders(os.path.join(f, name) for f in own for name in ("command", "commands"))
    for folder in [*own, *map(str, project)]:
        for name in (f"{agent}.json", f"{agent}.jsonc"):
            yield from _configured(os.path.join(folder, name))


def _configured(path: str) -> list[tuple[str, str]]:
    text = templates.text_in(path)
    try:
        held = mapping(json_text.load(text)) if "template" in text else {}
    except (ValueError, RecursionError):
        return []  # nor can OpenCode read it
    commands = mapping(held.get("command")) | mapping(held.get("commands"))  # the second is that of 2.x
    return [(name, string(mapping(command).get("template"))) for name, command in commands.items()]
