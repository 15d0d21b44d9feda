"""Regular expressions and modules that load on first use: all at once would double the start-up time."""

from __future__ import annotations

import re
import sys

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


class module:
    """Stands in for a module of functions and constants."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> object:
        __import__(self._name)
        value = getattr(sys.modules[self._name], name)
        setattr(self, name, value)
        return value


__all__ = ["module", "pattern"]
