"""The bodies of private keys: PEM, OpenSSH, PGP and PuTTY, whole or with either end missing."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact.values import Span, Spans

_ARMOUR = pattern(r"(BEGIN|END) [A-Z0-9 ]{0,30}?PRIVATE KEY(?: BLOCK)? ?-{0,5}|Private-Lines: \d+")
_FIELD = pattern(r"(?:Proc-Type|DEK-Info): [\w,-]+|(?:Version|Comment|Charset): [^\n\\]{0,200}")
_BASE64 = pattern(r"(?:[A-Za-z0-9+/=]|\\/)+")
# What may lie between two lines of a body: line numbers, diff marks, quotes, escapes, grep's file names.
_BETWEEN = pattern(
    r"(?:\n[\w./-]{1,100}?[:-]\d{1,7}[:-]|\n[\w/-]{0,100}\.\w{1,8}:|\\{1,4}[nr]|\d{1,7}(?=[\s:→|])"
    r"|\n\+|[^A-Za-z0-9+/]|[+/]{1,2}(?=\s)){0,80}"
)
_LONG = pattern(r"[A-Za-z0-9+/]{40,}")
_FULL_LINE = 20


def find(text: str) -> Spans:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    marks = list(_ARMOUR.finditer(text))
    for index, mark in enumerate(marks):
        if mark[1] == "END":
            span = _backward(text, marks[index - 1].end() if index else 0, mark.start())
        else:
            following = marks[index + 1] if index + 1 < len(marks) else None
            span = _forward(text, mark.end(), following.start() if following else len(text))
            if following and following[1] == "END":
                span = _enclosed(text, mark.end(), following.start(), span)
        if span:
            yield span


def open_at(text: str, floor: int, at: int) -> int:
    """Where the last key that begins after `floor` and is still open at `at` begins; else `at`."""
    found = text.rfind("PRIVATE KEY", floor, at)
    begin = text.rfind("BEGIN ", max(0, found - 40), found) if found >= 0 else -1
    return begin if begin >= 0 else at


def _forward(text: str, at: int, limit: int) -> Span | None:
    """Lines of base64 from `at` on, of which only the last may be short."""
    start = end = 0
    while gap := _BETWEEN.match(text, at, limit):
        if not start and (field := _FIELD.match(text, gap.end(), limit)):
            at = field.end()
            continue
        line = _BASE64.match(text, gap.end(), limit)
        if not line:
            break
        short = len(line[0]) < _FULL_LINE
        if short:
            alone = text[line.end() : line.end() + 1] in ("", "\n", "\r", "\\", '"', "-", ".", "…")
            if not alone or not (start or line[0].startswith(("MI", "MH", "MC", "b3Bl"))):
                break
        start = start or line.start()
        at = end = line.end()
        if short:
            break
    return (start, end) if start else None


def _enclosed(text: str, start: int, end: int, body: Span | None) -> Span | None:
    """All between BEGIN and END, unless it is code or prose that names the two lines."""
    inside = text[start:end].rstrip("-").rstrip()
    while inside.endswith(("\\n", "\\r")):
        inside = inside[:-1].rstrip("\\")
    end = start + len(inside)
    if body:
        return body[0], end if end - body[1] < 8000 and "[redacted]" not in inside else body[1]
    first = start + len(inside) - len(inside.lstrip())
    if len(inside) < 16000 and (line := _LONG.search(inside)):
        return start + line.start(), end
    return (first, end) if len(inside) >= 8 and _BASE64.fullmatch("".join(inside.split())) else None


def _backward(text: str, floor: int, at: int) -> Span | None:
    """Lines of base64 that lead up to an END line."""
    start = at
    for line in reversed(list(_LONG.finditer(text, floor, at))):
        if start - line.end() > 160:  # room for a short last line, a checksum and their prefixes
            break
        start = line.start()
    start += start < at and text[start - 1 : start + 1] == "\\n"
    body = text[start:at].rstrip("-").rstrip().removesuffix("\\n")
    return (start, start + len(body)) if body else None
