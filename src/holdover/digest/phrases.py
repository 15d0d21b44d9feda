"""Lists of phrases to look for in prose."""

from __future__ import annotations

import re
from functools import cached_property

from holdover.lazy import pattern

_SPECIAL = str.maketrans(dict.fromkeys("\\.^$+[(", "\0") | dict.fromkeys("?*{", "\1"))


class Phrases:
    """Regular expressions, parted by " | " or a line break, each set between `before` and `after`.

    A phrase is compiled and run only for a text that holds the plain characters that it opens with. One
    pattern for a whole list takes a hook longer to compile than all else that it does with the text.
    """

    def __init__(self, source: str, *, before: str = r"\b", after: str = r"\b") -> None:
        self._source, self._before, self._after = source, before, after

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        """By their plain opening."""
        alike: dict[str, list[str]] = {}
        for phrase in map(str.strip, self._source.strip().replace(" | ", "\n").split("\n")):
            plain, optional, _ = phrase.translate(_SPECIAL).partition("\0")[0].partition("\1")
            alike.setdefault(plain[:-1] if optional else plain, []).append(phrase)
        return {
            opening: pattern(f"{self._before}(?:{'|'.join(phrases)}){self._after}")
            for opening, phrases in alike.items()
        }

    @cached_property
    def _openings(self) -> tuple[str, ...]:
        return tuple(self._patterns)

    def search(self, text: str) -> re.Match[str] | None:
        """The first phrase of the list that is in the text."""
        for opening in self._openings:
            if opening in text and (found := self._patterns[opening].search(text)):
                return found
        return None

    def match(self, text: str) -> re.Match[str] | None:
        """The first phrase that the text starts with."""
        if text.startswith(self._openings):
            for opening in self._openings:
                if text.startswith(opening) and (found := self._patterns[opening].match(text)):
                    return found
        return None

    def strip(self, text: str) -> str:
        """The text without the run of these phrases that it starts with."""
        while found := self.match(text):
            text = text[found.end() :]
        return text
