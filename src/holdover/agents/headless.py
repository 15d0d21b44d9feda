"""Asking an agent's program one question, with no tools, no hooks and no session on record."""

from __future__ import annotations

import json

from holdover.errors import ConfigError
from holdover.record import Record

REFUSED = {
    "codex": "Codex cannot be run without tools",
    "gemini-cli": "Gemini CLI records every run as a session",
    "hermes": "Hermes records its runs as sessions",
    "openclaw": "OpenClaw takes the question only as an argument, which other users of a machine can read",
}


class OneShot(Record):
    """The program reads the question from stdin, and prints the answer alone."""

    argv: list[str]
    env: dict[str, str] = {}


def _claude_code(system: str) -> OneShot:
    flags = ["--strict-mcp-config", "--no-session-persistence", "--disable-slash-commands"]
    settings = json.dumps({"disableAllHooks": True})
    return OneShot(
        ["claude", "-p", "--tools", "", *flags, "--settings", settings, "--system-prompt", system],
        {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"},
    )


def _opencode(system: str) -> OneShot:
    agent = {"mode": "primary", "prompt": system, "permission": {"*": "deny"}}
    settings = {"share": "disabled", "snapshot": False, "agent": {"holdover": agent}}
    return OneShot(
        ["opencode", "run", "--pure", "--agent", "holdover", "--title", "holdover"],  # a title saves a call
        {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": json.dumps(settings)},
    )


def _pi(system: str) -> OneShot:
    without = ("tools", "mcp", "session", "extensions", "skills", "context-files", "prompt-templates")
    return OneShot(["pi", "-p", *(f"--no-{part}" for part in without), "--system-prompt", system])


SUPPORTED = {"claude-code": _claude_code, "opencode": _opencode, "pi": _pi}


def check(name: str | None, config_file: str) -> None:
    """Refuse a configuration whose model is an agent that cannot be asked in this way."""
    if name is not None and name not in SUPPORTED:
        why = REFUSED.get(name, "no agent has that name")
        raise ConfigError(
            f"{config_file}: keep.model.agent cannot be {name!r}, since {why}; "
            f"use one of {', '.join(SUPPORTED)}, or an endpoint's base_url and name"
        )


def one_shot(name: str, system: str, model: str | None) -> OneShot:
    made = SUPPORTED[name](system)
    return made.replace(argv=[*made.argv, "--model", model]) if model else made
