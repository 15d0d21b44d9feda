"""Holdover carries an AI agent's work across the end of a session."""

__version__ = "0.1.0"
