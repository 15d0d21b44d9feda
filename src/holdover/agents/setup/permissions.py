"""The MCP tools that `install` lets an agent call without asking the user."""

from __future__ import annotations

from dataclasses import dataclass

from holdover.agents.setup.changes import Change
from holdover.agents.setup.document import Document, Keys

READING_TOOLS = (
    "resume",
    "threads",
    "search",
    "show",
    "log",
    "why",
    "memory_sessions",
    "memory_recall",
    "memory_smart_search",
)
ALLOWED_TOOLS = (*READING_TOOLS, "note", "remember")


@dataclass
class AllowRules(Change):
    """Our rules in the user's list of what is allowed.

    `rules` are all that are ever ours. Those in `barred` are not added, since the user's settings ask about
    them or deny them. Those in `users` were there before we came, and are not taken away.
    """

    keys: Keys
    rules: tuple[str, ...]
    barred: tuple[str, ...] = ()
    users: tuple[str, ...] = ()

    def missing(self, document: Document) -> list[str]:
        settled = [*self.present(document), *self.barred]
        return [rule for rule in self.rules if rule not in settled]

    def present(self, document: Document) -> list[str]:
        held = document.get(self.keys)
        return [rule for rule in self.rules if isinstance(held, list) and rule in held]

    def make(self, document: Document) -> None:
        for rule in self.missing(document):
            document.put((*self.keys, len(document.items(self.keys))), rule)

    def undo(self, document: Document) -> None:
        for rule in reversed(self.present(document)):
            if rule not in self.users:
                document.drop((*self.keys, document.items(self.keys).index(rule)))
