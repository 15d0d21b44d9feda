"""Every named rule does what its examples say."""

import importlib
import re
from pathlib import Path

import pytest

import holdover
from holdover import rules

SOURCE = Path(holdover.__file__).parent
for path in sorted(SOURCE.rglob("*.py")):
    if "from holdover.rules import" in path.read_text(encoding="utf-8"):
        importlib.import_module(".".join(["holdover", *path.relative_to(SOURCE).with_suffix("").parts]))
EVERY = sorted(set(rules.KNOWN), key=lambda entry: (entry[0].name, entry[0].source, entry[1]))


@pytest.mark.parametrize(("rule", "flags"), EVERY, ids=[rule.name for rule, _ in EVERY])
def test_a_rule_fits_its_examples(rule, flags):
    found = [text for text in (*rule.matches, *rule.rejects) if re.search(rule.source, text, flags)]
    assert rule.matches
    assert found == list(rule.matches)
