"""Settings and paths."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any

from holdover.config.places import Places, places
from holdover.config.salvage import Salvage
from holdover.config.schema import document, parse
from holdover.errors import ConfigError
from holdover.system.atomic import write_atomically
from holdover.system.paths import original, real, within
from holdover.version import __version__

__all__ = ["Config", "Places", "load", "places", "usable"]


@dataclass
class Config:
    """config.toml after checking. Durations are in seconds, with None for "never"."""

    places: Places
    settings: dict[str, Any] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)  # the mistakes that `usable` went past
    unread: list[str] = field(default_factory=list)  # the keys that it left out for them

    def section(self, name: str) -> dict[str, Any]:
        section: dict[str, Any] = self.settings.get(name, {})
        return section

    @property
    def exclude(self) -> list[str]:
        return list(self.settings.get("exclude", ()))

    @property
    def owner_chats(self) -> list[str]:
        return list(self.settings.get("owner_chats", ()))

    def is_owner(self, chat: str | None) -> bool:
        """Whether the owner is the one who speaks: outside any chat, or in one that they named."""
        return chat is None or chat in self.owner_chats

    def excludes(self, *folders: str | None) -> bool:
        """Whether one of these folders is, or lies in, a project that must not be indexed."""
        if not self.settings.get("exclude"):
            return False
        return any(
            fnmatch(folder, glob) or fnmatch(folder, os.path.join(glob, "*")) or within(folder, glob)
            for given in self.settings["exclude"]
            for glob in self._globs(given)
            for folder in map(original, filter(None, folders))
        )

    def _globs(self, given: str) -> set[str]:
        """All that is in a folder means the folder too: a session there works on what is in it."""
        for variable in ("$HOME", "${HOME}", "%USERPROFILE%"):
            given = "~" + given.removeprefix(variable) if given.startswith(variable) else given
        glob = self.places.expand(given).rstrip("/\\")
        glob = glob.removesuffix("/**").removesuffix("/*") or glob
        if os.path.isabs(glob):
            return {glob, real(glob)}
        return {glob if glob.startswith("*") else os.path.join("*", glob)}

    def verify_command(self, folder: str | None) -> list[str] | None:
        """That of the innermost configured project that holds this folder."""
        commands: dict[str, list[str]] = {
            real(self.places.expand(name)): project["verify"]
            for name, project in self.section("projects").items()
            if "verify" in project
        }
        holding = [project for project in commands if within(real(folder or ""), project)]
        return commands[max(holding, key=len)] if holding else None


def load(where: Places) -> Config:
    """Any mistake in the file is refused."""
    content = _content(where)
    return Config(where) if content is None else Config(where, _checked(where, content))


def usable(where: Places, needs: str = "") -> Config:
    """For work that nobody is there to run again: it goes on past a mistake, unless in the key it `needs`."""
    try:
        return load(where)
    except ConfigError:
        last_exclude = _cached(where)[1].get("exclude", [])
        found = Salvage(document(_content(where) or b"", where.config_file), last_exclude)
        if needs in found.unread:
            raise
        return Config(where, found.settings, found.faults, sorted(found.unread))


def _content(where: Places) -> bytes | None:
    try:
        with open(where.config_file, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ConfigError(f"cannot read {where.config_file}: {error.strerror}") from error


def _checked(where: Places, content: bytes) -> dict[str, Any]:
    """The settings are kept as JSON, since importing tomllib costs a whole start-up."""
    proof = [__version__, content.decode("latin-1")]
    cached_proof, cached = _cached(where)
    if cached_proof == proof:
        return cached
    settings = parse(content, where.config_file)
    with suppress(OSError):  # only slower
        write_atomically(_cache_file(where), json.dumps([proof, settings]).encode())
    return settings


def _cached(where: Places) -> tuple[object, dict[str, Any]]:
    """The last settings that had no mistake, after what they were read from."""
    try:
        with open(_cache_file(where), encoding="ascii") as file:
            proof, settings = json.load(file)
        return proof, dict(settings)
    except (OSError, ValueError, TypeError):
        return None, {}


def _cache_file(where: Places) -> str:
    return os.path.join(where.data, "config.cache")
