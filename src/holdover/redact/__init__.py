"""Secrets out, before anything is stored."""

from __future__ import annotations

from holdover.redact.excerpt import redact_excerpt
from holdover.redact.scan import redact

# Raise this when the rules improve, so that stored text is redacted again.
VERSION: int = 4

__all__ = ["VERSION", "redact", "redact_excerpt"]
