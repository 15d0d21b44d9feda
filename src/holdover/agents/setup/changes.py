"""The kinds of change that an agent's wiring is made of. Each can be made twice, and undone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from holdover.agents import wired
from holdover.agents.setup.command import MARK, Command
from holdover.agents.setup.document import Document, Keys
from holdover.agents.wired import lookup
from holdover.errors import HoldoverError


@dataclass
class Change:
    path: str

    def make(self, document: Document) -> None:
        raise NotImplementedError

    def undo(self, document: Document) -> None:
        raise NotImplementedError


@dataclass
class File(Change):
    """A file of our own. Its content must hold MARK."""

    content: str

    def make(self, document: Document) -> None:
        if document.text and MARK not in document.text:
            raise HoldoverError(f"{self.path} is in the way, and Holdover did not write it; move it")
        document.replace(self.content)

    def undo(self, document: Document) -> None:
        if MARK in (document.text or ""):
            document.replace(None)


@dataclass
class Setting(Change):
    """A table of our own in the user's settings. Keys that the user adds to it stay until it is removed."""

    keys: Keys
    value: dict[str, Any]

    def make(self, document: Document) -> None:
        def merge(keys: Keys, value: Any) -> None:
            if isinstance(value, dict) and isinstance(document.get(keys), dict):
                for key, item in value.items():
                    merge((*keys, key), item)
            elif document.get(keys) != value:
                document.put(keys, value)

        merge(self.keys, self.value)

    def undo(self, document: Document) -> None:
        if document.get(self.keys) is not None:
            document.drop(self.keys)


@dataclass
class Server(Setting):
    """Our entry among an agent's MCP servers. One of that name that the user wrote is left alone."""

    def is_users(self, document: Document) -> bool:
        entry = document.get(self.keys)
        return entry is not None and _words(entry)[-3:] != _words(self.value)[-3:]

    def make(self, document: Document) -> None:
        command = document.get((*self.keys, "command"))
        if self.is_users(document) or wired.is_portable(lookup(command, 0) or command):
            return
        super().make(document)
        for table in ("env", "envs", "environment"):  # else it would keep to a store that the hooks have left
            keys = (table, "HOLDOVER_HOME")
            if document.get((*self.keys, *keys)) is not None and not lookup(self.value, *keys):
                document.drop((*self.keys, *keys))

    def undo(self, document: Document) -> None:
        if not self.is_users(document):
            super().undo(document)


def _words(entry: Any) -> list[Any]:
    """A server's arguments, which some agents list with its program."""
    words = lookup(entry, "args") or lookup(entry, "command")
    return words if isinstance(words, list) else []


@dataclass
class Item(Change):
    """Our name in one of the user's lists. An `allowlist` is left alone unless it names something else."""

    keys: Keys
    value: str
    allowlist: bool = False

    def _applies(self, items: list[Any]) -> bool:
        return not self.allowlist or any(item != self.value for item in items)

    def make(self, document: Document) -> None:
        items = document.items(self.keys)
        if self._applies(items) and self.value not in items:
            document.put((*self.keys, len(items)), self.value)

    def undo(self, document: Document) -> None:
        while isinstance(items := document.get(self.keys), list) and self.value in items:
            if not self._applies(items):
                break
            document.drop((*self.keys, items.index(self.value)))


@dataclass
class Hook(Change):
    """A command hook in `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`, after the user's own.

    `positional` is for an agent that ties its approval of a hook to the hook's place in the file.
    """

    event: str
    command: Command
    options: dict[str, Any]
    positional: bool = False
    table: tuple[str, ...] = ("hooks",)  # the keys above the events

    def places(self, settings: Any) -> list[tuple[int, int]]:
        """The group and the index in it of each handler that is ours."""
        return list(wired.places({"hooks": lookup(settings, *self.table)}, self.event, self.command.agent))

    def make(self, document: Document) -> None:
        event: Keys = (*self.table, self.event)
        places = self.places(document.get(()))
        if not places:
            line = self.command.line_among(document.get(self.table))
            handler = {"type": "command", "command": line, **self.options}
            document.put((*event, len(document.items(event))), {"hooks": [handler]})
            return
        line = self.command.line_among(document.get(event))
        handler = {"type": "command", "command": line, **self.options}
        for place in reversed(places[1:]):
            self._remove(document, *place)
        ours = (*event, places[0][0], "hooks", places[0][1])
        for key, value in handler.items():
            held = document.get((*ours, key))
            if held is None or (key == "command" and held != value):  # the user may have tuned the options
                document.put((*ours, key), value)

    def undo(self, document: Document) -> None:
        for place in reversed(self.places(document.get(()))):
            self._remove(document, *place)

    def _remove(self, document: Document, number: int, index: int) -> None:
        event: Keys = (*self.table, self.event)
        handlers = (*event, number, "hooks")
        count = len(document.items(handlers))
        if count > 1:
            document.drop((*handlers, index))
            if self.positional and index < count - 1:
                document.steps.append(
                    f"Your {self.event} hooks that followed ours moved: approve them again."
                )
        elif self.positional and number < len(document.items(event)) - 1:
            document.put(handlers, [])  # an empty group holds the later ones in their places
        else:
            document.drop((*event, number))


@dataclass
class FlatHook(Change):
    """A command hook in `{"version": 1, "hooks": {EVENT: [HANDLER]}}`, after the user's own."""

    event: str
    command: Command

    def _places(self, document: Document) -> list[Keys]:
        event = ("hooks", self.event)
        handlers = document.get(event)
        lines = [lookup(each, "command") for each in handlers] if isinstance(handlers, list) else []
        return [
            (*event, index) for index, line in enumerate(lines) if wired.runs_hook(line, self.command.agent)
        ]

    def make(self, document: Document) -> None:
        event = ("hooks", self.event)
        if document.get(("version",)) is None:
            document.put(("version",), 1)
        places = self._places(document)
        line = self.command.line_among(document.get(event if places else ("hooks",)))
        if not places:
            document.put((*event, len(document.items(event))), {"command": line, "timeout": 10})
        elif document.get((*places[0], "command")) != line:
            document.put((*places[0], "command"), line)
        for place in reversed(places[1:]):
            document.drop(place)

    def undo(self, document: Document) -> None:
        for place in reversed(self._places(document)):
            document.drop(place)
            if document.get(()) == {"version": 1}:
                document.drop(("version",))
