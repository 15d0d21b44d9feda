"""The agents whose own memory is made of entries that Holdover can read and add to."""

from __future__ import annotations

from collections.abc import Mapping

from holdover.agents import setup
from holdover.agents.setup import MemoryFile, OwnMemory
from holdover.errors import UsageError


def _every() -> dict[str, OwnMemory]:
    return {name: each.own_memory for name, each in setup.every().items() if each.own_memory}


def files(name: str, env: Mapping[str, str]) -> list[MemoryFile]:
    known = _every()
    if name not in known:
        raise UsageError(
            f"memories are exchanged with {', '.join(known)}, not with {name!r}; name a Markdown file instead"
        )
    return list(known[name].files(env))


def entries_in(text: str) -> list[str] | None:
    """The entries, if `text` is a copy of such a file."""
    return next((entries for each in _every().values() if len(entries := each.split(text)) > 1), None)
