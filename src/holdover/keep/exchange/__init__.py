"""Memories to and from Markdown files and an agent's own memory."""
