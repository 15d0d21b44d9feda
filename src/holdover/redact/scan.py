"""Runs each rule whose trigger occurs in a text, and replaces what the rules find.

A rule yields (start, end) spans. It is given the text and a lower-case copy with the same offsets, and
looks only a bounded distance around its trigger or else moves past what it read, which keeps time linear.
"""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact import (
    assignments,
    chosen,
    commands,
    forms,
    generated,
    keys,
    phrases,
    sentences,
    shapes,
    tables,
    tokens,
    urls,
)
from holdover.redact.values import FOREIGN, LATIN, LONG_RUN, MARK, Span, Spans

_SYMBOL_IN_WORD = pattern(rb"!(?<=[aA0]!)")  # in shapes.KINDS
_QUOTED_ARGUMENT = pattern(r"""\((?:'|\\?")""")
_WORDS = ("pass", "pw", "key", "token", "secret", "cred")
_SHORT_RUN = b"a" * 12  # base64 is broken up by "/" and "+"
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
    encoded = text.encode("ascii", "replace")
    runs, kinds = encoded.translate(shapes.RUNS), encoded.translate(shapes.KINDS)
    if _SHORT_RUN in runs:
        if LONG_RUN in runs:
            spans += tokens.find(text, low, runs)
        spans += generated.find(text, kinds)
    if b"!" in kinds and (symbols := [match.start() for match in _SYMBOL_IN_WORD.finditer(kinds)]):
        spans += chosen.find_decorated(text, symbols)
    named = [*filter(low.__contains__, _WORDS)]
    has_log = "log" in low
    if b"0" in kinds:
        for word in filter(low.__contains__, _before_passwords(low, named, has_log)):
            spans += chosen.find_numbered(text, low, word)
        if "pin" in low:
            spans += phrases.find_pins(text, low)
    if "mnemonic" in low or "phrase" in low:
        spans += phrases.find_recovery_phrases(low)
    if named:
        spans += _named(text, low, named)
    if ":" in text or "=" in text or "(" in text:
        for word in _WORDS_BEFORE_OPERATOR:
            if word in low:
                spans += assignments.find(text, low, word)
                if word == "auth" and ("auth=(" in low or "auth(" in low):
                    spans += sentences.find_beside_user(text, low)
        if "/" in text and "://" in text:
            spans += urls.find(text)
        if "@" in text and "@tcp(" in text:
            spans += urls.find_without_scheme(text)
    elif "authorization " in low:
        spans += assignments.find(text, low, "auth")
    if "-" in text and " -" in text:
        spans += commands.find(text)
        if " -u " in low:
            spans += chosen.find_numbered(text, low, " -u ")
    if "'" in text and "identified " in low:
        spans += commands.find_sql(low)
    if has_log:
        spans += _logins(text, low)
    if ("/" in text or ":" in text) and "sign" in low:
        spans += sentences.find_logins(text, low, "sign")
    if "/" in text and " / " in text:
        spans += chosen.find_numbered(text, low, " / ")
        if "@" in text:
            spans += sentences.find_beside_user(text, low)
    for word in LATIN if plain else FOREIGN:
        if word[0] in low and word in low:  # one character is found much faster
            spans += sentences.find_foreign(text, low, word)
            spans += chosen.find_numbered(text, low, word)
    return spans


def _before_passwords(low: str, named: list[str], has_log: bool) -> list[str]:
    """What a password can follow on its line. What is known, or one character, rules out most groups."""
    cues = ["unlock", "crypt"]
    if "pw" in named:
        cues.append("pw")
    if "secret" in named:
        cues.append("secret")
    if "pass" in named:
        cues += "passw", "passph", "_pass", "/pass", "pass "
    if has_log:
        cues += "login", "log in"
    if ":" in low:
        cues.append("admin:")
    if "user " in low:
        cues += "add_user", "adduser", "setuser"
    if "(" in low and _QUOTED_ARGUMENT.search(low):
        cues += "', '", '", "', '", \\"'  # the argument after a user's name
    return cues


def _logins(text: str, low: str) -> Spans:
    if "/" in text or ":" in text:
        yield from sentences.find_logins(text, low, "log")
    if "login" in low:
        if "vault login " in text:
            yield from commands.find_positional(text)
        if "login(" in low:
            yield from sentences.find_beside_user(text, low)


def _named(text: str, low: str, words: list[str]) -> Spans:
    """The rules for a text that has these `words` for a secret in it."""
    for word in words:
        yield from assignments.find(text, low, word)
        yield from sentences.find(text, low, word)
        if word in ("pass", "pw") and ("(" in text or "fill" in low):
            yield from forms.find(text, low, word)
    if "cred" in words and ("/" in text or ":" in text):
        yield from sentences.find_logins(text, low, "cred")
    if "key" in words:
        yield from keys.find(text)
    if "pass" in words and ("passwd -" in text or "wpa_pass" in text or "ctl change_pass" in text):
        yield from commands.find_positional(text)
    if ("config " in text and ("config set " in text or "git config " in text)) or (
        "secret" in words and "secrets set " in text
    ):
        yield from commands.find_settings(text)
    if "|" in text:
        if ("pass" in words and ("passwd" in text or "-stdin" in text)) or (
            "secret" in words and " secret" in text and ("echo " in text or "printf " in text)
        ):
            yield from commands.find_piped(text)
        if text[0] == "|" or "\n|" in text or "-+-" in text:
            yield from tables.find(text, "|")
    if "pass" in words and ",password" in low:
        yield from tables.find(text, ",")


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
