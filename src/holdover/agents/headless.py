"""Asking an agent's program one question, with no tools, no hooks and no session on record."""

from __future__ import annotations

from dataclasses import replace

from holdover import agents
from holdover.agents.hooks import OneShot, Scratch
from holdover.errors import ConfigError


def _refusal(name: str) -> str | None:
    return agents.wire(name).no_one_shot if name in agents.PACKAGES else "no agent has that name"


def check(name: str | None, config_file: str) -> None:
    """Refuse a configuration whose model is an agent that cannot be asked in this way."""
    if name is not None and (why := _refusal(name)):
        supported = (each for each in agents.PACKAGES if not _refusal(each))
        raise ConfigError(
            f"{config_file}: keep.model.agent cannot be {name!r}, since {why}; "
            f"use one of {', '.join(supported)}, or an endpoint's base_url and name"
        )


def small_model(name: str) -> str | None:
    return None if _refusal(name) else agents.wire(name).small_model


def one_shot(name: str, system: str, model: str | None, scratch: Scratch) -> OneShot:
    made = agents.wire(name).one_shot(system, scratch)
    model = model or small_model(name)
    return replace(made, arguments=[*made.arguments, "--model", model]) if model else made
