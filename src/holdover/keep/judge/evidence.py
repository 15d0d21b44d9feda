"""Whether what a model says is in what it was shown."""

from __future__ import annotations

import re
from typing import Any

from holdover.keep.judge.question import Message, Question
from holdover.system.text import printable

SHORTEST_QUOTE = 8  # characters
_MARKS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "`": None, "*": None})
# Code in backticks, a path with an extension, an address, an identifier, or a number that is no mere count.
_EXACT = re.compile(r"`[^`]+`|[\w/:.-]*(?:\w\.[a-z]{2}|_|\d{3}|#\d)[\w/:.-]*", re.ASCII)
_WORD = re.compile(r"[a-z0-9]+")


def plain(text: str) -> str:
    """Without the differences that copying makes: case, spacing, emphasis and the closing stop."""
    return " ".join(text.replace("\\u0040", "@").translate(_MARKS).casefold().split()).strip(" .!。")


def one_line(value: object) -> str:
    return " ".join(printable(value).split()) if isinstance(value, str) else ""


def quoted(item: dict[str, Any], question: Question) -> Message | None:
    """The message that holds an item's quotation: the one that it names, or else the latest."""
    quote = plain(one_line(item.get("quote")))
    if len(quote) < SHORTEST_QUOTE:
        return None
    holding = [message for message in question.messages.values() if quote in plain(message.text)]
    return max(holding, key=lambda message: (message.at == item.get("at"), message.at), default=None)


def whole_sentences(quote: str, message: Message) -> str | None:
    """The sentences that hold the quotation, so that no "don't" can be cut off it."""
    wanted = plain(one_line(quote))
    for length in (1, 2, 3):
        for start in range(len(message.parts)):
            text = " ".join(message.parts[start : start + length])
            if wanted in plain(text):
                return text
    return None


def invents_a_name(text: str, question: Question) -> bool:
    """A true quotation must not carry in a file, a command or a figure that the session never had."""
    shown = " ".join(message.text for message in question.messages.values())
    words = set(_WORD.findall(shown.lower()))
    return any(word not in words for name in _EXACT.findall(text) for word in _WORD.findall(name.lower()))
