"""The agents whose own memory is made of entries that Holdover can read and add to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol

from holdover.agents import setup
from holdover.errors import UsageError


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
