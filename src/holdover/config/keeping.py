"""The keys that govern memories and skills."""

from holdover.config.rules import Rule, switch, table

KEYS: dict[str, Rule] = {"keep": table(publish_skills=switch)}
