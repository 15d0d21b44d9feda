"""What an agent's `install` module provides: a `SETUP` that declares its wiring."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, Protocol

from holdover import agents
from holdover.agents.base import Env
from holdover.agents.setup.changes import Change, File, Hook, Item, Server, Setting
from holdover.agents.setup.command import MARK, Command
from holdover.agents.setup.document import BOM, Document
from holdover.agents.setup.files import read
from holdover.agents.setup.permissions import ALLOWED_TOOLS, AllowRules
from holdover.agents.wired import lookup
from holdover.errors import HoldoverError
from holdover.places import user_home
from holdover.reports import Advice

__all__ = [
    "ALLOWED_TOOLS",
    "MARK",
    "AllowRules",
    "Change",
    "Command",
    "File",
    "Hook",
    "Item",
    "Server",
    "Setting",
    "Setup",
    "barred",
    "command_hooks",
    "every",
    "guarded_by_rules",
    "is_plain_json",
    "listed",
    "lookup",
    "mcp_rules",
    "of",
    "settings",
    "switched_off",
    "variables",
]

SERVER_RULE = "mcp__holdover"  # stands for all of the server's tools


class Setup:
    reload: str | None = None  # the user's step after a change, if starting a new session is not enough
    limit: Advice | None = None  # what it cannot do however it is wired; `install` and `doctor` say so
    variables: tuple[str, ...] = ()  # move its files, so an MCP server needs them
    project_memory_files: tuple[str, ...] = ()  # patterns of its instruction files, besides AGENTS.md
    own_memory: OwnMemory | None = None

    def folders(self, env: Env) -> list[str]:
        """The agent's own folders. It is present if one exists. They are never removed."""
        raise NotImplementedError

    def changes(self, env: Env, command: Command) -> list[Change]:
        """The wiring. It is made in this order, and undone in the reverse."""
        raise NotImplementedError

    def servers(self, env: Env, command: Command) -> list[Server]:
        """Where `holdover mcp` is registered."""
        raise NotImplementedError

    def permissions(self, env: Env) -> list[Change]:
        """What lets it call the `ALLOWED_TOOLS` unasked. Nothing, if it does so by default."""
        return []

    def guarded_tools(self, env: Env) -> list[str]:
        """Those of the `ALLOWED_TOOLS` that `permissions` leaves out, for a rule of the user's own."""
        return []

    def obstacles(self, env: Env) -> Iterable[Advice]:
        """What in the agent's own settings keeps the wiring from running."""
        return ()

    def trusted(self, env: Env) -> bool | None:
        """Whether the user has approved the hooks. None if the agent asks for no approval."""
        return None

    def has_plugin(self, env: Env) -> bool:
        """Whether the marketplace's plugin is switched on, which brings hooks, server and skills."""
        return False

    def starts_two_servers(self, env: Env) -> bool:
        """Whether it would start the server that `install` registered beside that of the plugin."""
        return False

    def skill_folders(self, env: Env) -> list[str]:
        """Where it looks for the user's own skills: by default, in the folder that most agents share."""
        return [os.path.join(user_home(env), ".agents", "skills")]

    def project_skill_folders(self, env: Env, project: str) -> list[str]:
        """Where it looks for a project's skills. An agent that knows no projects names its own folder."""
        return [os.path.join(project, ".agents", "skills")]

    def asks_before_skills(self, env: Env, folder: str) -> bool:
        """Whether this skill folder is its own, and the user has told it to ask before writing there."""
        return False

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        """By folder, patterns of the instructions and memories that it keeps outside the project."""
        return {}


def of(name: str) -> Setup:
    setup: Setup = agents.module(name, "install").SETUP
    return setup


def every() -> dict[str, Setup]:
    return {name: of(name) for name in agents.PACKAGES}


def command_hooks(path: str, command: Command, fields: dict[str, Any]) -> list[Change]:
    """A hook in this file for each of the `events` of the agent's wire. Each also holds `fields`."""
    return [Hook(path, event, command, fields) for event in agents.wire(command.agent).events]


def settings(path: str) -> Any:
    """What a settings file holds. An empty table if it is absent, and None if it cannot be read."""
    try:
        return Document(path, read(path)).get(())
    except HoldoverError:
        return None


def listed(value: Any, *keys: str) -> list[Any]:
    """The list at these keys, or else an empty one."""
    found = lookup(value, *keys)
    return found if isinstance(found, list) else []


def mcp_rules(path: str) -> AllowRules:
    """Our rules in settings that have Claude Code's `permissions`, and its names for MCP tools."""
    rules = tuple(f"{SERVER_RULE}__{tool}" for tool in ALLOWED_TOOLS)
    guarded = tuple(f"{SERVER_RULE}__{tool}" for tool in guarded_by_rules(path))
    return AllowRules(path, ("permissions", "allow"), rules, guarded)


def guarded_by_rules(path: str) -> list[str]:
    """Those of the `ALLOWED_TOOLS` that such settings deny or ask about."""
    held = settings(path)
    guards = [*listed(held, "permissions", "deny"), *listed(held, "permissions", "ask")]
    patterns = ["*" if guard == SERVER_RULE else guard for guard in guards if isinstance(guard, str)]
    return [tool for tool in ALLOWED_TOOLS if any(fnmatchcase(f"{SERVER_RULE}__{tool}", p) for p in patterns)]


def switched_off(path: str, *keys: str) -> Iterator[Advice]:
    """Advice on each of these dotted keys that is false in a settings file."""
    held = settings(path)
    for key in keys:
        if lookup(held, *key.split(".")) is False:
            yield Advice(f"{key} is false in {path}", "remove that key")


def barred(path: str, key: str) -> Iterator[Advice]:
    """Advice if the list at this dotted key names Holdover."""
    if "holdover" in listed(settings(path), *key.split(".")):
        yield Advice(f"{key} names holdover in {path}", "take it off that list")


def variables(env: Env) -> dict[str, str]:
    """Those of `env` that move any agent's files."""
    own = (name for each in every().values() for name in each.variables)
    return {name: env[name] for name in sorted(["XDG_CONFIG_HOME", "XDG_DATA_HOME", *own]) if env.get(name)}


def is_plain_json(path: str, *, bom: bool) -> bool:
    """False if we can read the file and a strict parser cannot. With `bom` it skips a byte-order mark."""
    text = (read(path) if settings(path) else None) or "{}"
    try:
        json.loads(text.removeprefix(BOM) if bom else text)
    except ValueError:
        return False
    return True


class MemoryFile(Protocol):
    path: str
    about_user: bool  # the user's wishes, and not the agent's notes
    limit: int  # in characters
    wants_approval: bool

    def entries(self) -> list[str]: ...

    def append(self, new: list[str]) -> list[str]:
        """Add those that fit, and return them."""


class OwnMemory(Protocol):
    def files(self, env: Mapping[str, str]) -> Sequence[MemoryFile]: ...

    def split(self, text: str) -> list[str]:
        """The entries in the text of such a file."""
