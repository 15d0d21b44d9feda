"""The tool calls in a code-mode script. The JavaScript is only scanned for literal arguments, never run."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from holdover.lazy import pattern

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`"""
_CALL = pattern(rf"(?s){_STRING}|//[^\n]*|\btools\.(\w+)\(")
_TOKEN = pattern(rf"(?s)\s*(?:({_STRING})|([\w$.-]+)|([][{{}}:,]))")
_ESCAPE = pattern(r"(?s)\\(u[0-9a-fA-F]{4}|.)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def calls(script: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each `tools.NAME({…})` with its arguments; a value that is computed is None."""
    for match in _CALL.finditer(script):
        if match[1] and isinstance(arguments := _literal(script, match.end()), dict):
            yield match[1], arguments


def _literal(script: str, position: int) -> object:
    parts: list[str] = []
    depth = 0
    while token := _TOKEN.match(script, position):
        position = token.end()
        quoted, word, mark = token.groups()
        if quoted:
            parts.append("null" if quoted[0] == "`" and "${" in quoted else json.dumps(_unquote(quoted)))
        elif word:
            parts.append(json.dumps(word) if script[position : position + 9].lstrip()[:1] == ":" else "null")
        else:
            if mark in "]}" and parts[-1:] == [","]:
                parts.pop()
            parts.append(mark)
            depth += (mark in "[{") - (mark in "]}")
        if depth <= 0:
            break
    try:
        return json.loads("".join(parts))
    except (ValueError, RecursionError):
        return None


def _unquote(quoted: str) -> str:
    return _ESCAPE.sub(
        lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _ESCAPES.get(m[1], m[1]), quoted[1:-1]
    )
