"""Settings and paths."""

from __future__ import annotations

import json
import os
import tomllib
from contextlib import suppress
from dataclasses import field
from fnmatch import fnmatch
from typing import Any

from holdover.config.salvage import Salvage
from holdover.config.schema import check
from holdover.errors import ConfigError
from holdover.light import light_dataclass
from holdover.places import Places, places
from holdover.system.atomic import write_atomically
from holdover.system.paths import folded, original, real, within
from holdover.system.text import read_text

__all__ = ["Config", "Places", "load", "places", "usable"]

_LAST_EXCLUDE = "last_exclude.json"  # in the data folder


@light_dataclass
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
            for glob in map(folded, self._globs(given))
            for folder in (folded(original(each)) for each in folders if each)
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
    document = _document(where.config_file)
    if document is None:
        return Config(where)
    loaded = Config(where, check(document, where.config_file))
    _save_exclude(where, loaded.exclude)
    return loaded


def usable(where: Places, needs: str = "") -> Config:
    """For work that nobody is there to run again: it goes on past a mistake, unless in the key it `needs`."""
    try:
        return load(where)
    except ConfigError:
        found = Salvage(_document(where.config_file) or {}, _last_exclude(where) or [])
        if needs in found.unread:
            raise
        return Config(where, found.settings, found.faults, sorted(found.unread))


def _document(path: str) -> dict[str, Any] | None:
    """The file as TOML, unchecked. None if there is no file."""
    try:
        return tomllib.loads(read_text(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}") from None


def _save_exclude(where: Places, exclude: list[str]) -> None:
    """So that a later mistake in the file cannot bring back into briefs what it was hiding."""
    if exclude != _last_exclude(where):
        with suppress(OSError):  # the data folder may be read-only
            write_atomically(os.path.join(where.data, _LAST_EXCLUDE), json.dumps(exclude).encode())
            # Earlier versions kept a copy of all the settings, with the contacts' credentials.
            os.unlink(os.path.join(where.data, "config.cache"))


def _last_exclude(where: Places) -> list[str] | None:
    """That of the last settings that had no mistake."""
    try:
        return [str(glob) for glob in json.loads(read_text(os.path.join(where.data, _LAST_EXCLUDE)))]
    except (OSError, ValueError, TypeError):
        return None
