"""Holdover carries an AI agent's work across the end of a session."""

from __future__ import annotations

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.public import *  # noqa: F403
else:

    def __getattr__(name):
        """The public names load on first use, so that the hook pays for none of them."""
        if name[:1].isupper() or name == "__all__":
            public = __import__("holdover.public", fromlist=["__all__"])
            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'holdover' has no attribute {name!r}")
