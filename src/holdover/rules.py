"""A wording that means something, with examples that show what. tests/test_rules.py tries every example."""

from __future__ import annotations

import re
from dataclasses import dataclass

from holdover.lazy import pattern


@dataclass(frozen=True)
class Rule:
    """`source` is a regular expression, found in each text of `matches` and in none of `rejects`."""

    name: str
    source: str
    matches: tuple[str, ...]
    rejects: tuple[str, ...] = ()


KNOWN: list[tuple[Rule, int]] = []  # every rule in use, with its flags


def any_of(*rules: Rule, flags: int = 0) -> re.Pattern[str]:
    """One pattern that matches where any of the rules does. An earlier rule is tried first."""
    KNOWN.extend((rule, flags) for rule in rules)
    ending = "\n" if flags & re.VERBOSE else ""  # a source may end in a comment
    return pattern("|".join(f"(?:{rule.source}{ending})" for rule in rules), flags)
