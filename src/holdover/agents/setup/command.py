"""The command that hooks and shims run, as a shell line or inside a shim."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

from holdover.agents.wired import SH_END, portable_lines
from holdover.errors import HoldoverError

_POWERSHELL = 'powershell -NoProfile -Command "{variables}try {{ & {words} }} catch {{}}; exit 0"'


@dataclass
class Command:
    """`program` starts Holdover, and `variables` are added to its environment."""

    agent: str
    program: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    windows: bool = os.name == "nt"

    @property
    def hook(self) -> list[str]:
        return [*self.program, "hook", self.agent]

    @property
    def mcp(self) -> list[str]:
        return [*self.program, "mcp", "--agent", self.agent]

    def server(self, withheld: Mapping[str, str] | None = None) -> dict[str, Any]:
        """The usual entry of an MCP server. `withheld` are variables that the agent would not pass on."""
        variables = {**(withheld or {}), **self.variables}
        return {"command": self.mcp[0], "args": self.mcp[1:], **({"env": variables} if variables else {})}

    def line(self) -> str:
        """For a shell. Changing its form voids the approval that users have given to their hooks."""
        if not self.windows:
            variables = "".join(f"{name}={shlex.quote(value)} " for name, value in self.variables.items())
            return variables + shlex.join(self.hook) + SH_END
        # An agent may hand this to cmd, PowerShell or Git Bash.
        return _POWERSHELL.format(
            variables="".join(f"Set-Item env:{name} {_quoted(v)}; " for name, v in self.variables.items()),
            words=" ".join([*map(_quoted, self.program), "hook", self.agent]),
        )

    def line_among(self, hooks: object) -> str:
        """`line`, unless the user has reworded one of these hooks to suit all their machines."""
        return next((line for line, _ in portable_lines(hooks, self.agent)), None) or self.line()

    def javascript(self, package: str, name: str) -> str:
        """A shim from an agent's package, after the function `ask` that it calls."""
        return (
            f"// {MARK}\n"
            f"const COMMAND = {json.dumps(self.hook)};\nconst VARIABLES = {json.dumps(self.variables)};\n\n"
            f"{_source(__package__, 'ask.js')}\n{_source(package, name)}"
        )

    def python(self, package: str, name: str) -> str:
        """A shim from an agent's package, with its `COMMAND` and `VARIABLES` filled in."""
        blank = "COMMAND: list[str] = []\nVARIABLES: dict[str, str] = {}\n"
        filled = f"COMMAND = {self.hook!a}\nVARIABLES = {self.variables!a}\n"
        return f"# {MARK}\n" + _source(package, name).replace(blank, filled, 1)


def _source(package: str, name: str) -> str:
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")


def _quoted(path: str) -> str:
    if set(path) & set('$%`"'):
        raise HoldoverError(f'a hook cannot name {path} on Windows; use a folder without $, %, ` or "')
    return "'" + re.sub("['‘’]", r"\g<0>\g<0>", path.replace("\\", "/")) + "'"


MARK = "Written by `holdover install`"  # how our own files are known, so it must never change
