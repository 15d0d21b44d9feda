"""Memories and skills: what is saved before a boundary, and recalled after it."""
