"""Live checks: what a session claims, set against the machine as it is now."""

from holdover.brief.live.findings import Findings, inspect

__all__ = ["Findings", "inspect"]
