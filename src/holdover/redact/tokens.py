"""Long unbroken values: those with a vendor's shape, and random ones that the words before them give away."""

from __future__ import annotations

import binascii
import re
from functools import cache, lru_cache

from holdover.lazy import pattern
from holdover.redact import labels
from holdover.redact.values import LONG_RUN, Span, Spans, is_placeholder, is_random
from holdover.redact.vendors import SHAPES

_ESCAPE = pattern(r"(?<=\\)(?:[nrt]|u[0-9a-f]{4})|(?<=%)[0-9A-F]{2}|(?<=[\[;])\d{0,3}[mK]")
_VALUE = pattern(r"[A-Za-z0-9_.+/~-]*[A-Za-z0-9_+/-]=*")
_BASE64 = pattern(r"[A-Za-z0-9+/]{16,}={0,2}")
_DISCORD = pattern(r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}")
_SHORTEST_DISCORD = 58
_IDS = ("toolu_", "call_", "msg_", "req_", "srvtoolu_")


@cache
def _by_start() -> dict[str, list[tuple[str, str]]]:
    index: dict[str, list[tuple[str, str]]] = {}
    for prefixes, body in SHAPES:
        for prefix in prefixes.split():
            index.setdefault(prefix[:2], []).append((prefix, body))
    return index


@lru_cache(maxsize=1024)  # most runs are names of files and functions, which come back again and again
def _prefixes_in(run: str) -> list[tuple[int, str, str]]:
    """(offset, prefix, shape) for each vendor's prefix that opens a part of the run."""
    index = _by_start()
    found = []
    at = 0
    for part in run.replace("-", "_").replace(".", "_").split("_"):
        if part[:2] in index and len(run) - at >= len(LONG_RUN):
            found += [(at, prefix, body) for prefix, body in index[part[:2]] if run.startswith(prefix, at)]
        at += len(part) + 1
    return found


def find(text: str, low: str, shape: bytes) -> Spans:
    """`shape` is the text in `shapes.RUNS`."""
    start = shape.find(LONG_RUN)
    while start >= 0:
        end = shape.find(b" ", start)
        if end < 0:
            end = len(text)
        if start and text[start - 1] in "\\%[;" and (escape := _ESCAPE.match(text, start)):
            start = escape.end()
        done = 0
        for offset, prefix, body in _prefixes_in(text[start:end]):
            at = start + offset
            if at >= done and (match := re.compile(body).match(text, at + len(prefix))):
                done = match.end()
                if _is_real(text, at, match[0]):
                    yield at, done
        cued = text[start - 1] in ":=\"'" or low.endswith(("bearer ", "basic "), 0, start)
        cued = cued or end - start >= _SHORTEST_DISCORD
        if cued and not done and (span := _unprefixed(text, low, start, end)):
            yield span
            done = span[1]
        start = shape.find(LONG_RUN, done if done > end else end)


def _is_real(text: str, at: int, body: str) -> bool:
    if is_placeholder(body) or (len(body) > 60 and text[at - 1 : at] in ("+", "/") and text[at] in "EA"):
        return False  # the second case is chance, inside base64
    # Names such as `sk-proj-settings-panel-wrapper` are short lower-case words.
    return not all(
        part.isalpha() and part.islower() and len(part) < 16 for part in body.replace("-", "_").split("_")
    )


def _unprefixed(text: str, low: str, start: int, end: int) -> Span | None:
    before = text[start - 1 : start]
    if (
        before == ":"
        and text.startswith("AA", start)
        and end - start >= 32
        and text[start - 6 : start - 1].isdigit()
    ):
        return start, end  # a Telegram bot's id and secret
    if end - start >= _SHORTEST_DISCORD and text[start] in "MNO" and (match := _DISCORD.match(text, start)):
        return match.span()
    if low.endswith("bearer ", 0, start) and (match := _VALUE.match(text, start)) and is_random(match[0]):
        return match.span()
    if low.endswith("basic ", 0, start) and (match := _BASE64.match(text, start)) and _is_login(match[0]):
        return match.span()
    assigned = before == "=" or (before in ('"', "'") and "=" in text[start - 4 : start])
    if assigned and _is_variable(text, start) and (match := _VALUE.match(text, start)):
        # Under any name in an env file. Hashes and UUIDs have only one case.
        value = match[0]
        mixed = len(value) >= 24 and not value.islower() and not value.isupper() and "." not in value
        if mixed and is_random(value) and not value.startswith(_IDS):
            return match.span()
    return None


def _is_login(encoded: str) -> bool:
    """Whether this is `user:password` in base64."""
    digits = encoded.rstrip("=")
    decoded = binascii.a2b_base64(digits[: len(digits) // 4 * 4])
    return b":" in decoded and decoded.isascii() and decoded.decode().isprintable()


def _is_variable(text: str, at: int) -> bool:
    before = text[max(0, at - 40) : at].rstrip("\"'")
    name = before[:-1]
    name = name[len(name.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")) :]
    if not (before.endswith("=") and len(name) >= 3 and name.isupper()):
        return False
    return "PUBLI" not in name and not name.endswith("SUM") and labels.in_words(name).says != labels.OTHER
