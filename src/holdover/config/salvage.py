"""What can still be used of settings that hold a mistake. The part with the mistake is left out whole."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from holdover.config import handoff, schema
from holdover.config.rules import BadValue
from holdover.system.text import closest

_HOLD_PATHS = ("projects", *handoff.KEYS)
_PATH = re.compile(r"[~/*]|\$\{?HOME|%USERPROFILE%|[A-Za-z]:[/\\]")


class Salvage:
    """`unread` names the keys that were left out. "flags" stands for all that govern flags and resets."""

    def __init__(self, document: dict[str, Any], last_exclude: list[str]) -> None:
        self.document = document
        self._hidden = list(last_exclude)
        self.settings: dict[str, Any] = {}
        self.faults: list[str] = []
        self.unread: set[str] = set()
        for name, value in document.items():
            try:
                self.settings |= schema.SCHEMA({name: value}, "")
            except BadValue as error:
                self.faults.append(str(error))
                self._leave_out(name, value)
        self._check_flags()
        if "exclude" in self.unread:  # nothing is indexed then, and this hides what was indexed before
            self.settings["exclude"] = self.settings.get("exclude", []) + self._hidden

    def _leave_out(self, name: str, value: Any) -> None:
        meant = _closest(name, schema.KEYS) or name
        self.unread.add("flags" if meant in handoff.KEYS else meant)
        if meant == "inject" and isinstance(value, dict):
            self._keep_sound_keys("inject", value)  # or `mode = "off"` would be lost
        if self._may_mean_exclude(meant, value):
            self.unread.add("exclude")
            self._hidden += filter(None, _words(value))

    def _keep_sound_keys(self, name: str, table: dict[str, Any]) -> None:
        for key, value in table.items():
            try:
                self.settings.setdefault(name, {}).update(schema.KEYS[name]({key: value}, name))
            except BadValue:
                continue

    def _may_mean_exclude(self, meant: str, value: Any) -> bool:
        """It is misspelt, stands in a table, or has another name altogether, as in `ignore = ["~/x"]`."""
        if any("exclu" in key.lower() or _closest(key, ["exclude"]) for key in (meant, *_keys(value))):
            return True
        expected = meant in _HOLD_PATHS or "exclude" in self.document
        return not expected and any(map(_PATH.match, _words(value)))

    def _check_flags(self) -> None:
        if "flags" not in self.unread:
            try:
                handoff.check_references(self.settings)
                return
            except BadValue as error:
                self.faults.append(str(error))
                self.unread.add("flags")
        for name in handoff.KEYS:
            self.settings.pop(name, None)


def _closest(name: str, names: Iterable[str]) -> str | None:
    return closest(name.lower(), names, cutoff=0.7)


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _keys(item)


def _words(value: Any) -> Iterator[str]:
    """Every string in a value, and every key that is a path."""
    if isinstance(value, str):
        yield value
    if isinstance(value, dict):
        yield from filter(_PATH.match, value)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _words(item)
