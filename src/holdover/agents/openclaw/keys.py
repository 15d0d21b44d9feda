"""What a session key tells: `agent:main:main`, `agent:main:telegram:group:42`, `agent:main:cron:nightly`…"""

from __future__ import annotations

_OWNERS = ("main", "explicit", "dashboard", "cron", "subagent")
_SCRIPTED = ("explicit", "cron", "hook")  # `explicit` is from `openclaw agent --session-id`


def _steps(key: str) -> list[str]:
    steps = key.split(":")
    return steps[2:] if steps[0] == "agent" and len(steps) > 2 else steps


def chat(key: str) -> str | None:
    """None for the owner's own sessions. A kind of key that is not known may be anyone's."""
    steps = _steps(key)
    return None if len(steps) == 1 or steps[0] in _OWNERS else key


def is_headless(key: str) -> bool:
    return _steps(key)[0] in _SCRIPTED


def is_subagent(key: str) -> bool:
    return _steps(key)[0] == "subagent"
