"""The agents whose own memory is made of entries that Holdover can read and add to."""

from __future__ import annotations

from collections.abc import Mapping

from holdover.agents.hermes import memory
from holdover.agents.hermes.memory import MemoryFile
from holdover.errors import UsageError

__all__ = ["MemoryFile", "entries_in", "files"]


def files(name: str, env: Mapping[str, str]) -> list[MemoryFile]:
    if name != "hermes":
        raise UsageError(
            f"memories are exchanged with hermes, not with {name!r}; name a Markdown file instead"
        )
    return memory.files(env)


def entries_in(text: str) -> list[str] | None:
    """The entries, if `text` is a copy of such a file."""
    entries = memory.split(text)
    return entries if len(entries) > 1 else None
