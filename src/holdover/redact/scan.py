"""Runs each rule whose trigger occurs in a text, and replaces what the rules find.

A rule yields (start, end) spans. It is given the text and a lower-case copy with the same offsets, and
looks only a bounded distance around its trigger or else moves past what it read, which keeps time linear.
"""

from __future__ import annotations

from holdover import lazy
from holdover.redact.values import FOREIGN, LATIN, LONG_RUN, MARK

TYPE_CHECKING = False

if TYPE_CHECKING:
    from holdover.redact import assignments, commands, keys, sentences, tokens, urls
    from holdover.redact.values import Span
else:  # the few lines that a brief redacts trigger few of the rules
    assignments, commands, keys, sentences, tokens, urls = (
        lazy.module(f"holdover.redact.{name}")
        for name in ("assignments", "commands", "keys", "sentences", "tokens", "urls")
    )

# Maps every character of a token to "a", so that one substring search finds a long run of them.
_SHAPE = bytes(97 if c < 128 and (chr(c).isalnum() or chr(c) in "_-.") else 32 for c in range(256))
_WORDS = ("pass", "pw", "key", "token", "secret", "cred")
_WORDS_BEFORE_OPERATOR = ("auth", "cookie", "dsn", "salt", "psk")


def redact(text: str) -> str:
    """Replace each secret value with `[redacted]` and keep the text around it. Idempotent."""
    # A replacement can bring a name and a value within reach of each other, hence the loop.
    for _ in range(8):
        spans = find(text)
        if not spans:
            break
        before, text = text, replace(text, spans, 0, len(text))
        if text == before:
            break
    return text


def find(text: str) -> list[Span]:
    """The spans of all secrets, unordered and possibly overlapping."""
    plain = text.isascii()
    # Only ASCII letters are lowered: str.lower() is slow on the rest, and can change the length.
    low = text.lower() if plain else text.encode(errors="replace").lower().decode()
    spans: list[Span] = []
    shape = text.encode("ascii", "replace").translate(_SHAPE)
    if shape.find(LONG_RUN) >= 0:
        spans += tokens.find(text, low, shape)
    for word in _WORDS:
        if word in low:
            spans += assignments.find(text, low, word)
            spans += sentences.find(text, low, word)
            if word == "key":
                spans += keys.find(text)
            elif word == "pass":
                spans += commands.find_piped(text)
    if ":" in text or "=" in text or "(" in text:
        for word in _WORDS_BEFORE_OPERATOR:
            if word in low:
                spans += assignments.find(text, low, word)
        if "/" in text and "://" in text:
            spans += urls.find(text)
        if "@" in text and "@tcp(" in text:
            spans += urls.find_without_scheme(text)
    if "-" in text and " -" in text:
        spans += commands.find(text)
    if "'" in text and "identified " in low:
        spans += commands.find_sql(low)
    if ("/" in text or ":" in text) and ("log" in low or "sign" in low or "cred" in low):
        spans += sentences.find_logins(text, low)
    for word in LATIN if plain else FOREIGN:
        if word in low:
            spans += sentences.find_foreign(text, low, word)
    return spans


def replace(text: str, spans: list[Span], start: int, end: int) -> str:
    """`text[start:end]` with one mark for each stretch that the spans cover."""
    parts: list[str] = []
    done = start
    for first, last in sorted(spans):
        if last <= done or first >= end:
            continue
        if first > done or not parts:
            parts += text[done : max(first, done)], MARK
        done = last
    parts.append(text[done:end])
    return "".join(parts)
