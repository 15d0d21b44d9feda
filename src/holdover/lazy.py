"""Regular expressions that compile on first use: all of them at once would double the start-up time."""

import re
from typing import TYPE_CHECKING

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
