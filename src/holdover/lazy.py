"""Regular expressions that compile on first use: compiling them all would double the start-up time."""

from __future__ import annotations

import re

TYPE_CHECKING = False

if TYPE_CHECKING:
    from re import compile as pattern
else:

    class pattern:
        def __init__(self, source, flags=0):
            self._arguments = source, flags

        def __getattr__(self, name):
            value = getattr(re.compile(*self._arguments), name)
            setattr(self, name, value)
            return value


__all__ = ["pattern"]
