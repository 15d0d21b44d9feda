"""Hermes' memory: two small files of entries, which it changes under a lock."""

from __future__ import annotations

import os
from collections.abc import Mapping

from holdover.agents import hermes
from holdover.agents.setup import lookup, settings
from holdover.agents.setup.files import read
from holdover.errors import HoldoverError
from holdover.system.atomic import write_atomically
from holdover.system.lock import exclusive
from holdover.system.text import read_text

DELIMITER = "\n§\n"
PATIENCE = 5.0


class MemoryFile:
    """`about_user` tells the file of the user's wishes from the one of the agent's notes."""

    def __init__(self, home: str, *, about_user: bool) -> None:
        name, key, default = ("USER.md", "user", 1375) if about_user else ("MEMORY.md", "memory", 2200)
        configured = lookup(settings(os.path.join(home, "config.yaml")), "memory")
        limit = str(lookup(configured, f"{key}_char_limit"))
        self.path = os.path.join(home, "memories", name)
        self.about_user = about_user
        self.limit = int(limit) if limit.isdecimal() else default
        self.wants_approval = wants_approval(home, "memory")

    def entries(self) -> list[str]:
        try:
            return split(read_text(self.path))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise HoldoverError(f"cannot read {self.path}: {error.strerror}") from error

    def append(self, new: list[str]) -> list[str]:
        """Add those that fit, and return them. Nothing that the file holds is changed."""
        try:
            with exclusive(f"{self.path}.lock", PATIENCE) as mine:
                if not mine:
                    raise HoldoverError(f"another process holds {self.path}.lock; try again when it is done")
                entries = self.entries()
                before = len(entries)
                for text in new:
                    entry = " ".join(text.split())  # so that it cannot hold the delimiter
                    if entry not in entries and len(DELIMITER.join([*entries, entry])) <= self.limit:
                        entries.append(entry)
                if entries[before:]:
                    write_atomically(self.path, DELIMITER.join(entries).encode())
        except OSError as error:
            raise HoldoverError(f"cannot write {self.path}: {error.strerror}") from error
        return [text for text in new if " ".join(text.split()) in entries]


def wants_approval(home: str, section: str) -> bool:
    """Whether the user has told Hermes to ask before its `memory` or its `skills` are written."""
    value = lookup(settings(os.path.join(home, "config.yaml")), section, "write_approval")
    return str(value).lower() in ("true", "yes", "on", "1")


def split(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(DELIMITER) if entry.strip()]


def files(env: Mapping[str, str]) -> list[MemoryFile]:
    """Those of the profile in use."""
    home = hermes.root(env)
    if not hermes.profile(home):
        active = (read(os.path.join(home, "active_profile")) or "").strip()
        home = next((each for each in hermes.homes(env) if hermes.profile(each) == active), home)
    if not os.path.isdir(home):
        raise HoldoverError(f"Hermes has no folder at {home}; if it is elsewhere, set HERMES_HOME")
    return [MemoryFile(home, about_user=about_user) for about_user in (True, False)]
