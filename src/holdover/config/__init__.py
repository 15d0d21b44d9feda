"""Settings and paths."""

from __future__ import annotations

import json
import os

from holdover import __version__
from holdover.config.places import Places, places
from holdover.errors import ConfigError
from holdover.record import Record
from holdover.system.paths import real, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["Config", "Places", "load", "places"]


class Config(Record):
    """config.toml after checking. Durations are in seconds, with None for "never"."""

    places: Places
    settings: dict[str, Any] = {}

    def section(self, name: str) -> dict[str, Any]:
        section: dict[str, Any] = self.settings.get(name, {})
        return section

    def is_owner(self, chat: str | None) -> bool:
        """Whether the owner is the one who speaks: outside any chat, or in one that they named."""
        return chat is None or chat in self.settings.get("owner_chats", ())

    def excludes(self, *folders: str | None) -> bool:
        """Whether one of these folders is, or lies in, a project that must not be indexed."""
        if not self.settings.get("exclude"):
            return False
        from fnmatch import fnmatch

        return any(
            fnmatch(folder, glob) or fnmatch(folder, os.path.join(glob, "*")) or within(folder, glob)
            for given in self.settings["exclude"]
            for glob in self._globs(given)
            for folder in filter(None, folders)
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
    try:
        with open(where.config_file, "rb") as file:
            content = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return Config(where)
    except OSError as error:
        raise ConfigError(f"cannot read {where.config_file}: {error.strerror}") from error
    return Config(where, _cached(where, content))


def _cached(where: Places, content: bytes) -> dict[str, Any]:
    """The checked settings. They are kept as JSON, since importing tomllib costs a whole start-up."""
    path, proof = os.path.join(where.data, "config.cache"), [__version__, content.decode("latin-1")]
    try:
        with open(path, encoding="ascii") as file:
            cached_proof, cached = json.load(file)
        if cached_proof == proof:
            return dict(cached)
    except (OSError, ValueError, TypeError):
        pass
    from holdover.config.schema import parse
    from holdover.system.atomic import write_atomically

    settings = parse(content, where.config_file)
    try:
        write_atomically(path, json.dumps([proof, settings]).encode())
    except OSError:
        pass  # only slower
    return settings
