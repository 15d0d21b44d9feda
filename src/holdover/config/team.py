"""The keys that govern sharing."""

from typing import Any

from holdover.config.rules import Rule, expect, switch, table


def _name(value: Any, key: str) -> Any:
    fits = isinstance(value, str) and 0 < len(value) <= 64 and value.isprintable() and value == value.strip()
    expect(fits, key, 'a name of up to 64 characters, such as "laptop"')
    return value


KEYS: dict[str, Rule] = {"team": table(auto=switch, machine=_name)}
