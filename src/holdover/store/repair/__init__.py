"""Saving what a damaged store still holds into a new one. docs/recovery.md describes it."""
