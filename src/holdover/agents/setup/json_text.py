"""JSON, JSONC and JSON5, read with the place of every value."""

from __future__ import annotations

import json
import re
from typing import Any

from holdover.agents.setup.spans import Brackets, Span, find, line_start, margin, newline

_COMMENT = r"//[^\r\n]*(?![^\r\n])|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/"
_BLANK = re.compile(rf"(?:\s|{_COMMENT})*")
_STRING = re.compile(r""""(?:[^"\\\r\n]|\\\r\n|\\[\s\S])*"|'(?:[^'\\\r\n]|\\\r\n|\\[\s\S])*'""")
_NAME = re.compile(r"[\w$]+")
_LITERAL = re.compile(
    r"true|false|null|[+-]?(?:Infinity|NaN|0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)"
)
_BRACKETS = Brackets(_COMMENT)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def whole(self) -> tuple[Any, Span]:
        found = self.value()
        if self.next():
            raise self.expected("the end of the file")
        return found

    def next(self) -> str:
        self.take(_BLANK)
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def skip(self, mark: str) -> bool:
        found = self.next() == mark
        self.at += found
        return found

    def expected(self, what: str) -> ValueError:
        line = self.text.count(newline(self.text)[-1], 0, self.at) + 1
        column = self.at - line_start(self.text, self.at) + 1
        return ValueError(f"expected {what} at line {line}, column {column}")

    def value(self) -> tuple[Any, Span]:
        first, start = self.next(), self.at
        if first in ("{", "["):
            return self.collection("}" if first == "{" else "]")
        if token := self.take(_STRING):
            return _string(token), Span(start, start, self.at)
        if token := self.take(_LITERAL):
            return _literal(token), Span(start, start, self.at)
        raise self.expected("a value")

    def collection(self, close: str) -> tuple[Any, Span]:
        span = Span(self.at, self.at, self.at)
        values: dict[str | int, Any] = {}
        self.at += 1
        while not self.skip(close):
            lead = self.at
            key = self.key() if close == "}" else len(values)
            values[key], span.members[key] = self.value()
            span.members[key].lead = lead
            if not self.skip(",") and self.next() != close:
                raise self.expected(f"a comma or {close}")
        span.end = self.at
        return values if close == "}" else list(values.values()), span

    def key(self) -> str:
        quoted = self.take(_STRING)
        if not (quoted or (name := self.take(_NAME))):
            raise self.expected("a key")
        if not self.skip(":"):
            raise self.expected("a colon")
        return _string(quoted) if quoted else name


def _string(token: str) -> str:
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        return token[1:-1]  # JSON5's own quotes and escapes


def _literal(token: str) -> Any:
    try:
        return json.loads(token, parse_constant=str)
    except ValueError:
        return token  # JSON5's own numbers


def _is_blank(text: str) -> bool:
    return bool(_BLANK.fullmatch(text))


def load(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)  # far quicker, on a large file of state
    except ValueError:
        return {} if _is_blank(text) else _Parser(text).whole()[0]


def put(text: str, keys: tuple[Any, ...], value: Any) -> str:
    if _is_blank(text):
        end = newline(text)
        if line_start(text, len(text)) < len(text):
            text += end
        text += "{}" + end
    root = _Parser(text).whole()[1]
    indent: str | None = "  "
    if first := next(iter(root.members.values()), None):
        indent = margin(text, first.lead) if line_start(text, first.lead) > root.start else None
    return _BRACKETS.put(text, find(root, keys[:-1]), keys[-1], value, indent)


def drop(text: str, keys: tuple[Any, ...]) -> str:
    return _BRACKETS.drop(text, find(_Parser(text).whole()[1], keys[:-1]), keys[-1])


def has_comments(text: str, keys: tuple[Any, ...]) -> bool:
    span = find(_Parser(text).whole()[1], keys)
    tokens = re.finditer(f"{_STRING.pattern}|{_COMMENT}", text[span.lead : span.end] if keys else text)
    return any(token[0].startswith("/") for token in tokens)
