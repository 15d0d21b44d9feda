"""Copies of a text with one byte for each kind of character, and the same offsets.

Searching them for a fixed string is many times faster than searching the text for a class of characters.
"""

from __future__ import annotations

_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_UPPER = _LOWER.upper()
_DIGITS = b"0123456789"


def _table(kinds: dict[str, bytes]) -> bytes:
    table = bytearray(b" " * 256)
    for kind, characters in kinds.items():
        for character in characters:
            table[character] = ord(kind)
    return bytes(table)


# For `bytes.translate`. Every other character becomes a space.
RUNS = _table({"a": _LOWER + _UPPER + _DIGITS + b"_-."})
KINDS = _table({"a": _LOWER, "A": _UPPER, "0": _DIGITS, "-": b"_-.+/~", "!": b"!#$%&*@^"})
