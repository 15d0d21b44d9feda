"""Where flag files lie. Every hook looks here, so with no flag it is a directory listing and little else."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from holdover.config import Config

BUILT_IN = ("just_reset", "maintenance_mode", "migration_phase")
CLAIMED = ".claimed-"
SCOPED = "flags"  # holds a folder for each project, agent or chat that has flags of its own
WAITING = "outbox.waiting"  # exists while the outbox has work, which spares a hook opening the store
RUNTIME_NOTE = "runtime-folder"


class Folders:
    def __init__(self, config: Config, env: Mapping[str, str], pinned: bool) -> None:
        self.config = config
        self.data = config.places.data
        self.waiting = os.path.join(self.data, WAITING)
        given = env.get("XDG_RUNTIME_DIR", "")
        if pinned:
            self.runtime = self.data
        elif os.path.isabs(given) and os.path.isdir(given):
            self.runtime = os.path.join(given, "holdover")
        else:
            self.runtime = self._noted_runtime() or self.data

    def _noted_runtime(self) -> str | None:
        """Cron and system services are not told the runtime folder that a login shell is."""
        try:
            with open(os.path.join(self.data, RUNTIME_NOTE), "rb") as file:
                noted = os.fsdecode(file.read())
        except OSError:
            return None
        return noted if os.path.isdir(noted) else None

    def files(self) -> list[str]:
        """The paths of the flags, and of those that a start has claimed."""
        found: list[str] = []
        for top in dict.fromkeys((self.runtime, self.data)):
            names = _listing(top)
            found += _flags(top, names)
            for each in _listing(os.path.join(top, SCOPED)) if SCOPED in names else ():
                folder = os.path.join(top, SCOPED, each)
                found += _flags(folder, _listing(folder))
        for given in self.config.settings.get("flag_dirs", ()):
            folder = os.path.normpath(self.config.places.expand(given))
            found += (path for path in _flags(folder, _listing(folder)) if split(path)[0] in self.known())
        return list(dict.fromkeys(found))

    def known(self) -> tuple[str, ...]:
        return (*BUILT_IN, *self.config.section("flags"))

    def has_claims(self) -> bool:
        return any(split(path)[1] for path in self.files())


def split(path: str) -> tuple[str, str]:
    """A file's flag name and, if it is a claim, the id of what was claimed."""
    name, _, claimed = os.path.basename(path)[1:].partition(CLAIMED)
    return name, claimed


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _flags(folder: str, names: list[str]) -> Iterator[str]:
    for name in names:
        plain = name[1:].replace(CLAIMED, "-").replace("_", "").replace("-", "")
        if name.startswith(".") and plain.isascii() and plain.isalnum() and name != ".DS_Store":
            yield os.path.join(folder, name)
