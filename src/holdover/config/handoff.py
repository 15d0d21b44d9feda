"""The keys that govern flags, contacts and resets."""

from typing import Any

from holdover.config.rules import Rule

KEYS: dict[str, Rule] = {}


def check_references(settings: dict[str, Any]) -> None:
    pass
