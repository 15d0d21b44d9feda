"""Loosely typed arguments, and agentmemory's units."""

import json
from typing import Any

from holdover.errors import UsageError

Json = dict[str, Any]
Listed = str | list[str] | None

VERSION = "0.9.29"  # the release whose protocol this is
CHARACTERS_PER_TOKEN = 3
MOST_RESULTS = 100


def listed(value: Listed) -> list[str]:
    """A list, or a text with commas, without blanks and repeats."""
    items = value.split(",") if isinstance(value, str) else value or []
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))


def bounded(name: str, value: int, most: int = MOST_RESULTS) -> int:
    if value < 1:
        raise UsageError(f"{name} must be 1 or more")
    return min(value, most)


def required(name: str, value: str | None) -> str:
    if not value or not value.strip():
        raise UsageError(f"{name} is required, and cannot be empty")
    return value


def tokens(value: object) -> int:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def present(**fields: object) -> Json:
    """agentmemory leaves out what it has none of."""
    return {name: value for name, value in fields.items() if value is not None}
