"""Parsing config.toml, and checking each key against what it may hold."""

from __future__ import annotations

import tomllib
from typing import Any

from holdover.config import handoff, keeping, team
from holdover.config.rules import BadValue, Rule, choice, duration, named, strings, switch, table
from holdover.errors import ConfigError

KEYS: dict[str, Rule] = {
    "exclude": strings('["~/work/secret-*"]'),
    "owner_chats": strings('["agent:main:telegram:dm:12345"]'),
    "inject": table(mode=choice("auto", "always", "off"), max_age=duration, headless=switch),
    "projects": named(table(verify=strings('["uv", "run", "pytest", "-q"]', least=1))),
    **keeping.KEYS,
    **handoff.KEYS,
    **team.KEYS,
}
SCHEMA = table(**KEYS)


def parse(content: bytes, path: str) -> dict[str, Any]:
    try:
        settings: dict[str, Any] = SCHEMA(document(content, path), "")
        handoff.check_references(settings)
    except BadValue as error:
        raise ConfigError(f"{path}: {error}") from None
    return settings


def document(content: bytes, path: str) -> dict[str, Any]:
    """The file as TOML, unchecked."""
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    try:
        return tomllib.loads(content.decode(encoding).replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}") from None
