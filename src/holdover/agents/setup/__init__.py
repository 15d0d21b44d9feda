"""What an agent's `install` module provides: a `SETUP` that declares its wiring."""

from __future__ import annotations

import json
from typing import Any

from holdover.agents.setup.changes import MARK, Change, File, Hook, Item, Server, Setting
from holdover.agents.setup.command import Command
from holdover.agents.setup.document import BOM, Document, lookup
from holdover.agents.setup.files import read
from holdover.errors import HoldoverError
from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from holdover.agents.base import Env

__all__ = [
    "MARK",
    "Advice",
    "Change",
    "Command",
    "File",
    "Hook",
    "Item",
    "Server",
    "Setting",
    "Setup",
    "is_plain_json",
    "listed",
    "lookup",
    "settings",
]


class Advice(Record):
    """Something that is wrong, and what the user can do about it."""

    problem: str
    fix: str


class Setup:
    program: str  # the agent's command, looked for on PATH
    reload: str | None = None  # the user's step after a change, if starting a new session is not enough

    def folders(self, env: Env) -> list[str]:
        """The agent's own folders. It is present if one exists. They are never removed."""
        raise NotImplementedError

    def changes(self, env: Env, command: Command) -> list[Change]:
        """The wiring. It is made in this order, and undone in the reverse."""
        raise NotImplementedError

    def servers(self, env: Env, command: Command) -> list[Server]:
        """Where `holdover mcp` is registered."""
        raise NotImplementedError

    def obstacles(self, env: Env) -> Iterable[Advice]:
        """What in the agent's own settings keeps the wiring from running."""
        return ()

    def trusted(self, env: Env) -> bool | None:
        """Whether the user has approved the hooks. None if the agent asks for no approval."""
        return None


def settings(path: str) -> Any:
    """What a settings file holds. None if it is absent or unreadable."""
    try:
        return Document(path, read(path)).get(())
    except HoldoverError:
        return None


def listed(value: Any, *keys: str) -> list[Any]:
    """The list at these keys, or else an empty one."""
    found = lookup(value, *keys)
    return found if isinstance(found, list) else []


def is_plain_json(path: str, *, bom: bool) -> bool:
    """False if we can read the file and a strict parser cannot. With `bom` it skips a byte-order mark."""
    text = read(path) if settings(path) else None
    try:
        json.loads((text or "{}").removeprefix(BOM * bom))
    except ValueError:
        return False
    return True
