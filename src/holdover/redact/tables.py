"""Cells of a Markdown, SQL or CSV table that a secret's name heads, from above or from the left."""

from __future__ import annotations

from holdover.redact import names
from holdover.redact.values import Spans, is_password_like, is_random

_DECORATION = " \r`*\"'"
_NOUNS = ("password", "passphrase", "_pass", "token", "secret", "key")
_TASKS = ("test_", "add ", "fix ", "change ", "reset ", "update ", "rotate ")


def find(text: str, separator: str) -> Spans:
    header: list[int] = []
    start = 0
    for line in text.split("\n"):
        if separator in line and (header or any(map(line.lower().__contains__, _NOUNS))):
            cells = line.split(separator)
            kinds = []
            at, left = start, names.HARMLESS
            for column, cell in enumerate(cells):
                value = cell.strip(_DECORATION)
                above = header[column] if len(header) == len(cells) else names.HARMLESS
                if _is_secret(value, max(left, above)):
                    yield at + cell.index(value), at + cell.index(value) + len(value)
                kinds.append(_kind(value))
                left = kinds[-1] if separator == "|" else names.HARMLESS
                at += len(cell) + 1
            if not header and any(kinds) and _opens_table(text, start + len(line), separator):
                header = kinds
        elif "-+-" not in line:
            header = []
        start += len(line) + 1


def _opens_table(text: str, end: int, separator: str) -> bool:
    return separator == "," or "--" in text[end : end + 8]


def _kind(cell: str) -> int:
    if len(cell) > 40 or cell.count(" ") > 2 or not any(map(cell.lower().__contains__, _NOUNS)):
        return names.HARMLESS
    if not cell.replace("_", "").replace("-", "").replace(" ", "").isalnum():
        return names.HARMLESS  # a file, a route
    if cell.lower().startswith(_TASKS):
        return names.HARMLESS
    kind = names.kind_of(cell)
    return names.PASSWORD if kind >= names.LIKELY and cell.isupper() else kind


def _is_secret(value: str, kind: int) -> bool:
    if kind < names.LIKELY or not is_password_like(value):
        return False
    return kind == names.PASSWORD or (len(value) >= 12 and is_random(value))
