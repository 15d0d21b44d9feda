"""The keys that govern memories and skills."""

from holdover.config.rules import Rule

KEYS: dict[str, Rule] = {}
