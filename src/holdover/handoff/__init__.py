"""Flags, their delivery, and the reset policy."""
