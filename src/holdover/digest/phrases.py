"""Lists of phrases to look for in prose."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property

from holdover.lazy import pattern
from holdover.rules import KNOWN, Rule

_SPECIAL = str.maketrans(dict.fromkeys("\\.^$+[(", "\0") | dict.fromkeys("?*{", "\1"))


class Phrases:
    """Regular expressions, parted by " | " or a line break, each set between `before` and `after`.

    A phrase is compiled and run only for a text that holds the plain characters that it opens with. One
    pattern for a whole list takes a hook longer to compile than all else that it does with the text.

    A long list is given as rules, each with such phrases as its source. Their examples are tested with
    `before` and `after` in place.
    """

    def __init__(self, *lists: str | Rule, before: str = r"\b", after: str = r"\b") -> None:
        self._before, self._after = before, after
        self._phrases: list[str] = []
        for each in lists:
            source = each.source if isinstance(each, Rule) else each
            phrases = [phrase.strip() for phrase in source.strip().replace(" | ", "\n").split("\n")]
            self._phrases += phrases
            if isinstance(each, Rule):
                KNOWN.append((replace(each, source=self._any_of(phrases)), 0))

    def _any_of(self, phrases: list[str]) -> str:
        return f"{self._before}(?:{'|'.join(phrases)}){self._after}"

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        """By their plain opening."""
        alike: dict[str, list[str]] = {}
        for phrase in self._phrases:
            plain, optional, _ = phrase.translate(_SPECIAL).partition("\0")[0].partition("\1")
            alike.setdefault(plain[:-1] if optional else plain, []).append(phrase)
        return {opening: pattern(self._any_of(phrases)) for opening, phrases in alike.items()}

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
