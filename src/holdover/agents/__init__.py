"""One package per agent. All that is known of an agent is in its package, and its name in `PACKAGES`."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

from holdover.agents.base import Agent, Reader
from holdover.agents.hooks import Wire
from holdover.errors import UsageError

PACKAGES = {
    "claude-code": "claude_code",
    "codex": "codex",
    "gemini-cli": "gemini_cli",
    "opencode": "opencode",
    "pi": "pi",
    "hermes": "hermes",
    "openclaw": "openclaw",
    "copilot-cli": "copilot_cli",
    "qwen-code": "qwen_code",
    "kilo": "kilo",
    "cline": "cline",
    "droid": "droid",
    "kimi-code": "kimi_code",
    "goose": "goose",
    "cursor": "cursor",
}


def load(name: str) -> Agent:
    """The agent with this name."""
    agent: Agent = module(name).AGENT
    return agent


def wire(name: str) -> Wire:
    """How Holdover and this agent's program talk to each other."""
    found: Wire = module(name, "hook").WIRE
    return found


def of_session(name: str) -> Agent:
    """The agent that a stored session names. One that records its own sessions has no files to look at."""
    if name in PACKAGES:
        return load(name)
    agent = Agent()
    agent.name, agent.reader = name, Reader()
    return agent


def module(name: str, part: str = "") -> ModuleType:
    """An agent's package, or one of its modules."""
    if name not in PACKAGES:
        raise UsageError(f"unknown agent {name!r}; the agents are {', '.join(PACKAGES)}")
    return import_module(f"{__name__}.{PACKAGES[name]}.{part}".rstrip("."))


def every() -> list[Agent]:
    return [load(name) for name in PACKAGES]
