"""The redacted start and end of a long output, at a cost that does not depend on its length."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact import keys
from holdover.redact.scan import find, redact, replace
from holdover.redact.values import MARK

GAP = "\n…\n"
_CONTEXT = 200  # a name can stand a line or two from its value
_SEAM = 400  # how far from the gap the two ends can bear on each other
_LINE_REACH = 4096
_KEY_REACH = 65536
_UNBROKEN = pattern(r"[\w+/=.%~-]*")


def redact_excerpt(text: str, head: int, tail: int) -> str:
    """About the first `head` and last `tail` characters, redacted; the whole text if it is that short.

    Secrets are looked for some way past each cut, so one that a cut goes through is still recognised.
    """
    if head < 0 or tail < 0:
        raise ValueError(f"head and tail must not be negative, got {head} and {tail}")
    if len(text) <= head + tail + len(GAP):
        return redact(text)
    first, last = _head(text, head), _tail(text, tail)
    excerpt = first + GAP + last
    # Both ends have been searched. If nothing was replaced, only the text around the gap is new.
    if MARK in excerpt or find(first[-_SEAM:] + GAP + last[:_SEAM]):
        return redact(excerpt)
    return excerpt


def _head(text: str, size: int) -> str:
    cut = text.rfind("\n", size // 2, size + 1)
    if cut < 0:
        cut = size
    stop = text.find("\n", cut + _CONTEXT, cut + _LINE_REACH)
    window = text[: stop if stop >= 0 else cut + _LINE_REACH]
    return replace(window, find(window), 0, cut)


def _tail(text: str, size: int) -> str:
    cut = len(text) - size
    cut = text.find("\n", cut - 1, cut + size // 2) + 1 or cut
    floor = max(0, cut - _LINE_REACH)
    start = text.rfind("\n", floor, max(0, cut - _CONTEXT)) + 1 or floor
    start = min(start, keys.open_at(text, max(0, cut - _KEY_REACH), cut))
    window = text[start:]
    spans = find(window)
    if start and (blob := _UNBROKEN.match(window)) and blob.end() > _LINE_REACH:
        spans.append(blob.span())  # whatever names this value is out of sight
    return replace(window, spans, cut - start, len(window))
