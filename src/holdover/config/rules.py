"""The kinds of value that a key of config.toml may hold. A rule returns the value as Holdover uses it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from holdover.system.text import closest

Rule = Callable[[Any, str], Any]
_TOP_LEVEL = ("exclude", "flag_dirs", "owner_chats")  # TOML puts a key into the table above it
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class BadValue(Exception):
    pass


def table(**rules: Rule) -> Rule:
    def check(value: Any, key: str) -> dict[str, Any]:
        expect(isinstance(value, dict), key, f"a table, as in [{key}]")
        for name in (name for name in value if name not in rules):
            close = closest(name.lower(), rules)
            fix = f"did you mean {close}?" if close else f"remove it; the keys here are {', '.join(rules)}"
            if name in _TOP_LEVEL:
                fix = "move it above the first [table]"
            raise BadValue(f"unknown key {_join(key, name)}: {fix}")
        return {name: rules[name](item, _join(key, name)) for name, item in value.items()}

    return check


def named(rule: Rule) -> Rule:
    """A table whose keys the user chooses."""

    def check(value: Any, key: str) -> dict[str, Any]:
        expect(isinstance(value, dict), key, f'a table, as in [{key}."NAME"]')
        return {name: rule(item, _join(key, name)) for name, item in value.items()}

    return check


def strings(example: str, least: int = 0) -> Rule:
    def check(value: Any, key: str) -> Any:
        fits = (
            isinstance(value, list) and len(value) >= least and all(isinstance(v, str) and v for v in value)
        )
        expect(fits, key, f"a list of strings, such as {example}")
        return value

    return check


def matching(form: str, wanted: str) -> Rule:
    def check(value: Any, key: str) -> Any:
        expect(isinstance(value, str) and re.fullmatch(form, value), key, wanted)
        return value

    return check


def choice(*words: str) -> Rule:
    def check(value: Any, key: str) -> str:
        word = value.strip().lower() if isinstance(value, str) else ""
        expect(word in words, key, "one of " + ", ".join(f'"{word}"' for word in words))
        return word

    return check


def switch(value: Any, key: str) -> Any:
    expect(isinstance(value, bool), key, "true or false, without quotes")
    return value


def whole_number(least: int, most: int) -> Rule:
    def check(value: Any, key: str) -> Any:
        fits = isinstance(value, int) and not isinstance(value, bool) and least <= value <= most
        expect(fits, key, f"a whole number from {least} to {most:,}, without quotes")
        return value

    return check


def duration(value: Any, key: str) -> float | None:
    text = value.lower().replace(" ", "") if isinstance(value, str) else ""
    if text == "never":
        return None
    fits = re.fullmatch(r"(\d{1,9}(\.\d+)?[smhdw])+", text)
    expect(fits, key, 'a duration such as "90s", "10m", "24h" or "7d", or "never"')
    return float(sum(float(number) * _SECONDS[unit] for number, unit in re.findall(r"([\d.]+)(\w)", text)))


def expect(fits: object, key: str, wanted: str) -> None:
    if not fits:
        raise BadValue(f"{key} must be {wanted}")


def _join(key: str, name: str) -> str:
    name = name if re.fullmatch(r"[\w-]+", name) else f'"{name}"'
    return f"{key}.{name}" if key else name
