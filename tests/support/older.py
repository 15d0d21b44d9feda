"""A Holdover from before the redaction rules knew a kind of token."""

import importlib
import pkgutil

import holdover.keep.skills
from holdover import redact
from holdover.team import portable

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def lax_rules(monkeypatch):
    """For skills only."""
    found = pkgutil.iter_modules(holdover.keep.skills.__path__, "holdover.keep.skills.")
    for module in [portable, *(importlib.import_module(each.name) for each in found)]:
        if getattr(module, "redact", None) is redact.redact:
            monkeypatch.setattr(module, "redact", lambda text: text)
    monkeypatch.setattr(redact, "VERSION", redact.VERSION - 1)
