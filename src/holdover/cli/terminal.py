"""Printing: styled on a terminal, plain in a pipe, and never anything that could control the terminal."""

from __future__ import annotations

import io
import json
import os
import sys
from unicodedata import combining, east_asian_width

from holdover.model import plain
from holdover.system.text import printable

STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "title": "1;33"}


def prepare() -> None:
    """A terminal keeps its encoding. A pipe or a file has UTF-8, whatever the locale or the code page."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def width() -> int:
    try:
        return max(os.get_terminal_size(sys.stdout.fileno()).columns or 80, 40)
    except (OSError, ValueError):
        return 100


def styled(text: str, style: str | None) -> str:
    """`text` made safe, in a style if the terminal takes one."""
    text = printable(text)
    if style and text and is_terminal() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m"
    return text


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(f"holdover: {printable(text)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(plain(value), indent=2 if sys.stdout.isatty() else None))


def columns(text: str) -> int:
    """How wide `text` is on a terminal."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def fitted(text: str, most: int) -> str:
    """`text` cut to a width."""
    if columns(text) <= most:
        return text
    text = text[:most]
    while columns(text) >= most:
        text = text[:-1]
    return text + "…"


def wrapped(text: str, most: int) -> list[str]:
    """Lines no wider than `most`, broken between words. A longer word stays whole, to be copied."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and columns(lines[-1]) + 1 + columns(word) <= most:
            lines[-1] += f" {word}"
        elif word:
            lines.append(word)
    return lines or [""]
