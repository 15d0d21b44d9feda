"""Blocks that a program has put into a text between tags, found in one pass however the tags are broken."""

from __future__ import annotations

import re
from collections.abc import Iterator

Block = tuple[re.Match[str], re.Match[str]]  # its opening tag and its closing one


def named(names: str) -> str:
    """A pattern for the opening and closing tags with these names, as `blocks` wants it."""
    return rf"<(/?)({names})((?:\s[^<>]{{0,1000}})?)>"


def blocks(text: str, tags: re.Pattern[str]) -> Iterator[Block]:
    """The outermost blocks, in order. A tag that is only mentioned, or never closed, makes none."""
    found = [tag for tag in tags.finditer(text) if text[tag.start() - 1 : tag.start()] != "`"]
    closer: dict[str, re.Match[str]] = {}
    following: dict[str, re.Match[str]] = {}
    pairs = []
    for tag in reversed(found):
        name = tag[2]
        closes_next = name in following and following[name][1]
        if tag[1]:
            closer[name] = closer[name] if closes_next else tag  # nested blocks end at their last tag
        elif name in closer and (closes_next or stands_apart(tag)):
            pairs.append((tag, closer[name]))
        following[name] = tag
    end = 0
    for opening, closing in reversed(pairs):
        if opening.start() >= end:
            end = closing.end()
            yield opening, closing


def stands_apart(tag: re.Match[str]) -> bool:
    """Whether a tag begins its line, as none does that a sentence mentions."""
    return tag.string[tag.start() - 1 : tag.start()] in ("", "\n")


def without(text: str, tags: re.Pattern[str]) -> str:
    if "</" not in text:
        return text
    kept, end = [], 0
    for opening, closing in blocks(text, tags):
        kept.append(text[end : opening.start()])
        end = closing.end()
    return "".join([*kept, text[end:]])
