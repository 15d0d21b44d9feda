"""Parsing config.toml, and checking each key against what it may hold."""

from __future__ import annotations

import tomllib
from typing import Any

from holdover.config import handoff, keeping, team
from holdover.config.rules import BadValue, choice, duration, named, strings, switch, table
from holdover.errors import ConfigError

SCHEMA = table(
    exclude=strings('["~/work/secret-*"]'),
    owner_chats=strings('["agent:main:telegram:dm:12345"]'),
    inject=table(mode=choice("auto", "always", "off"), max_age=duration, headless=switch),
    projects=named(table(verify=strings('["uv", "run", "pytest", "-q"]', least=1))),
    **keeping.KEYS,
    **handoff.KEYS,
    **team.KEYS,
)


def parse(content: bytes, path: str) -> dict[str, Any]:
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    try:
        text = content.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        settings: dict[str, Any] = SCHEMA(tomllib.loads(text), "")
        handoff.check_references(settings)
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}") from None
    except BadValue as error:
        raise ConfigError(f"{path}: {error}") from None
    return settings
