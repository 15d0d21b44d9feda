"""Secrets that only the question before them gives away."""

from __future__ import annotations

from holdover.lazy import pattern

_NOUNS = ("password", "passphrase", "passcode", "api key", "api_key", "token", "secret", "credential")
_ASKS = pattern(
    r"\b(?:what(?:'s| is)|provide|paste|enter|send|share|give me|tell me|need)\b[^.?!\n]{0,60}"
    f"(?:{'|'.join(_NOUNS)})s?\\b"
)
_PLAIN_ANSWERS = (
    "yes",
    "no",
    "none",
    "skip",
    "done",
    "continue",
    "later",
    "same",
    "default",
    "cancel",
    "stop",
)
MOST_WORDS = 6


def asks_for_secret(question: str) -> bool:
    end = question[-300:].lower()
    return any(noun in end for noun in _NOUNS) and bool(_ASKS.search(end))


def redact_answer(answer: str) -> str:
    """A short answer to such a question: a word that stands alone, or any that is not like prose."""
    words = answer.split()
    if (
        len(words) == 1
        and answer.strip(" .!").lower() not in _PLAIN_ANSWERS
        and not answer.startswith(("$", "~/"))
    ):
        return "[redacted]"
    for word in words if len(words) <= MOST_WORDS else ():
        bare = word.strip(".,;\"'`")
        mixed = any(map(str.isdigit, bare)) or not (bare[1:].islower() or bare.isupper())
        if len(bare) >= 6 and mixed and any(map(str.isalnum, bare)):
            answer = answer.replace(bare, "[redacted]")
    return answer
