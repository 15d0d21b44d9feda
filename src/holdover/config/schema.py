"""Checking each key of config.toml against what it may hold."""

from __future__ import annotations

from typing import Any

from holdover.config import handoff, keeping, team
from holdover.config.rules import (
    BadValue,
    Rule,
    choice,
    duration,
    named,
    strings,
    switch,
    table,
    whole_number,
)
from holdover.errors import ConfigError

KEYS: dict[str, Rule] = {
    "exclude": strings('["~/work/secret-*"]'),
    "owner_chats": strings('["agent:main:telegram:dm:12345"]'),
    "inject": table(
        mode=choice("auto", "always", "off"),
        max_age=duration,
        headless=switch,
        budget=whole_number(100, 100_000),
    ),
    "projects": named(table(verify=strings('["uv", "run", "pytest", "-q"]', least=1))),
    **keeping.KEYS,
    **handoff.KEYS,
    **team.KEYS,
}
SCHEMA = table(**KEYS)


def check(document: dict[str, Any], path: str) -> dict[str, Any]:
    """The settings as Holdover uses them. The first mistake is raised."""
    try:
        settings: dict[str, Any] = SCHEMA(document, "")
        handoff.check_references(settings)
    except BadValue as error:
        raise ConfigError(f"{path}: {error}") from None
    return settings
