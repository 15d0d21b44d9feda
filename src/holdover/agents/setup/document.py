"""A settings file, edited by splicing its text so that all else in it stays as the user wrote it."""

from __future__ import annotations

import json
from types import ModuleType
from typing import Any

from holdover.agents.setup import json_text, toml_text
from holdover.agents.wired import lookup
from holdover.errors import HoldoverError

Keys = tuple[str | int, ...]
BOM = "\ufeff"


class Document:
    """`text` is None while there is no file. `edits` tell what changed, and never quote the user's values.

    A syntax is a module with `load`, `put`, `drop` and `has_comments`. Each edit is checked by reading the
    result back, so a layout that the syntax gets wrong is refused, not damaged.
    """

    def __init__(self, path: str, text: str | None) -> None:
        self.path = path
        self.original = self.text = text
        self.edits: list[str] = []
        self.steps: list[str] = []
        self._loaded: tuple[str, dict[str, Any]] = ("", {})

    def replace(self, text: str | None) -> None:
        if text != self.text:
            lines = len((text or self.text or "").splitlines())
            self.edits.append(f"{'-' if text is None else '+'} the whole file, {lines} lines")
            self.text = text

    def get(self, keys: Keys) -> Any:
        if self._loaded[0] != self._body:
            try:
                value = self._syntax.load(self._body)
            except RecursionError:
                raise HoldoverError(f"cannot parse {self.path}: it is nested too deeply") from None
            except ValueError as error:
                raise HoldoverError(f"cannot parse {self.path}: {error}") from None
            if not isinstance(value, dict):
                raise HoldoverError(f"{self.path} does not hold a table of settings")
            self._loaded = (self._body, value)
        return lookup(self._loaded[1], *keys)

    def items(self, keys: Keys) -> list[Any]:
        found = self.get(keys)
        if not isinstance(found, list | None):
            raise HoldoverError(f"{self.path}: {_dotted(keys)} must be a list")
        return found or []

    def put(self, keys: Keys, value: Any) -> None:
        """Set a key, or append with the index after a list's last. Missing parents are made."""
        edit = f"+ {_dotted(keys)} = {json.dumps(value, ensure_ascii=False)}"
        while (parent := self.get(keys[:-1])) is None:
            keys, value = keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value}
        if isinstance(keys[-1], str) and not isinstance(parent, dict):
            raise HoldoverError(f"{self.path}: {_dotted(keys[:-1])} must be a table of keys")
        self._edit(keys, value)
        self.edits.append(edit)

    def drop(self, keys: Keys) -> None:
        """Remove a key or an item, and the parents that it leaves empty. An emptied file goes too."""
        self.edits.append(f"- {_dotted(keys)}")
        while keys and len(self.get(keys[:-1])) == 1 and not self._syntax.has_comments(self._body, keys[:-1]):
            keys = keys[:-1]
        if keys:
            self._edit(keys, ...)
        else:
            self.text = None

    def _edit(self, keys: Keys, value: Any) -> None:
        syntax, body = self._syntax, self._body
        wanted = _changed(self.get(()), keys, value)
        try:
            body = syntax.drop(body, keys) if value is ... else syntax.put(body, keys, value)
            sound = _same(syntax.load(body), wanted)
        except (ValueError, LookupError, RecursionError):
            sound = False
        if not sound:
            raise HoldoverError(
                f"cannot change {_dotted(keys)} in {self.path} without disturbing the rest; "
                "write that part out plainly, with no repeated keys or aliases"
            )
        self.text = BOM + body if (self.text or "").startswith(BOM) else body

    @property
    def _body(self) -> str:
        return (self.text or "").removeprefix(BOM)

    @property
    def _syntax(self) -> ModuleType:
        if self.path.endswith((".yaml", ".yml")):
            from holdover.agents.setup import yaml_text

            return yaml_text
        if self.path.endswith(".toml"):
            return toml_text
        return json_text


def _changed(parent: Any, keys: Keys, value: Any) -> Any:
    """A copy with the value at `keys` set, or removed if `value` is the ellipsis."""
    copy, key = parent.copy(), keys[0]
    if keys[1:]:
        copy[key] = _changed(copy[key], keys[1:], value)
    elif value is ...:
        del copy[key]
    elif isinstance(copy, list):
        copy[int(key) : int(key) + 1] = [value]
    else:
        copy[key] = value
    return copy


def _same(one: Any, other: Any) -> bool:
    """In YAML, a key with nothing left under it reads as null."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    return bool(one == other or (one is None and other in ([], {})))


def _dotted(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
