"""The keys that govern sharing."""

from holdover.config.rules import Rule

KEYS: dict[str, Rule] = {}
