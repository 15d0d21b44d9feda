"""Secrets that are only digits or only words: PINs and recovery phrases."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact.english import is_ordinary
from holdover.redact.values import Spans

# A board's pins have lower numbers, and "pin" in lower case is mostly the verb.
_PIN = pattern(
    r"""(?:PIN(?<![A-Za-z]PIN)|pin(?<=[_"']pin)|pin(?<=[ey] pin))(?:[ _]?(?i:code))?"""
    r"""(?:(?: [a-z]{1,20}){0,5} is:? |["'\\]{0,2} ?[:=] ?| )[`"'\\]{0,2}(\d{4,8})(?![\w-]|\.\d)"""
)
_RECOVERY = pattern(
    r"""(?:mnemonic|(?:seed|recovery)[ _-]?phrase)(?:[ _-]?phrase)?(?: is| are)?[\s:="'`\\]{1,12}"""
    r"((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b"
)


def find_pins(text: str, low: str) -> Spans:
    at = low.find("pin")
    while at >= 0:
        if match := _PIN.match(text, at):
            yield match.span(1)
        at = low.find("pin", match.end() if match else at + 1)


def find_recovery_phrases(low: str) -> Spans:
    for match in _RECOVERY.finditer(low):
        phrase = match[1].split()
        if sum(map(is_ordinary, phrase)) * 3 <= len(phrase):
            yield match.span(1)
