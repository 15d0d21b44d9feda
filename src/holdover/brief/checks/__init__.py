"""Live checks: what a session claims, set against the machine as it is now."""

from holdover.brief.checks.inspection import Findings, inspect

__all__ = ["Findings", "inspect"]
