"""What a flag does, and when a session is reset. Both come from the user's configuration alone."""

from __future__ import annotations

from dataclasses import field
from typing import Any, Literal

from holdover.config import Config
from holdover.light import light_dataclass

JUST_RESET = "just_reset"
WARN_SECONDS = 120.0
SHORTEST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
_BUILT_IN: dict[str, dict[str, Any]] = {
    "maintenance_mode": {"max_age": None, "lifetime": "disk", "gone": "succeeded"},
    "migration_phase": {"max_age": None, "lifetime": "disk", "scope": "project", "gone": "cleared"},
}


@light_dataclass
class Rule:
    max_age: float | None = 600.0
    lifetime: str = "boot"
    scope: str = "global"
    fire: str = "start"
    allow_remote: bool = False
    before: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)
    gone: Literal["fired", "succeeded", "cleared"] = "fired"

    def actions(self, phase: str) -> dict[str, Any]:
        return self.before if phase == "before" else self.after

    def acts(self, phase: str) -> bool:
        return bool(self.actions(phase).get("notify") or self.actions(phase).get("run"))


@light_dataclass
class Policy:
    idle: float | None = None
    daily: list[int] | None = None  # hour and minute
    warn: float | None = None
    notice_command: list[str] | None = None
    command: list[str] | None = None
    announce: bool = False

    @property
    def lead(self) -> float:
        """How long before a reset the warning comes."""
        if self.warn is not None:
            return self.warn
        return min(WARN_SECONDS, self.idle / 2) if self.idle else WARN_SECONDS


def rule(config: Config, name: str) -> Rule:
    return Rule(**_BUILT_IN.get(name, {}) | config.section("flags").get(name, {}))


def policy(config: Config, agent: str) -> Policy:
    general = dict(config.section("reset"))
    own = general.pop("agents", {}).get(agent, {})
    return Policy(**general | own)


def pause(config: Config) -> float:
    """The seconds between ticks: few enough that no warning comes much later than it should."""
    policies = [policy(config, name) for name in ("", *config.section("reset").get("agents", ()))]
    spans = [span / 4 for each in policies for span in (each.lead, each.idle) if span]
    return max(SHORTEST_PAUSE, min([LONGEST_PAUSE, *spans]))
