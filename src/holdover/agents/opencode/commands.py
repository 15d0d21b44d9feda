"""The templates of OpenCode's slash commands: in Markdown files, in its settings, and built in."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from holdover.agents import templates
from holdover.agents.base import Env
from holdover.agents.opencode import config_folder
from holdover.agents.setup import json_text
from holdover.agents.values import mapping, string

_OTHER_TEXT = "!`…`"  # which changes from release to release
_INIT = (
    f"Create or update `AGENTS.md` for this repository. {_OTHER_TEXT} "
    f"User-provided focus or constraints (honor these): $ARGUMENTS ## How to investigate {_OTHER_TEXT}"
)


def texts(env: Env, cwd: str | None) -> Iterator[tuple[str, str]]:
    project = [Path(cwd), *Path(cwd).parents] if cwd else []
    own = [config_folder(env), *filter(None, [env.get("OPENCODE_CONFIG_DIR")])]
    own += [str(folder / ".opencode") for folder in project]
    yield "init", _INIT
    yield from templates.in_folders(os.path.join(f, name) for f in own for name in ("command", "commands"))
    for folder in [*own, *map(str, project)]:
        for name in ("opencode.json", "opencode.jsonc"):
            yield from _configured(os.path.join(folder, name))


def _configured(path: str) -> list[tuple[str, str]]:
    text = templates.text_in(path)
    try:
        commands = mapping(mapping(json_text.load(text)).get("command")) if "template" in text else {}
    except (ValueError, RecursionError):
        return []  # nor can OpenCode read it
    return [(name, string(mapping(command).get("template"))) for name, command in commands.items()]
