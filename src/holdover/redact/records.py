"""Records that hold a name in one field and its value in another: Terraform, property lists, XML, YAML."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact.values import quoted, words

# Punctuation, the name's closing tag, and what grep, cat -n and diff put before a line.
_GAP = pattern(
    r"""(?:(?:\n|\\n)(?:(?:[\w./-]{1,100}?[:-](?=\d))? {0,6}\d{1,7}[:→\t-]|[+-](?=\s\s))"""
    r"""|\\[nrt]|</(?:key|name)>|[\s"'\\,{>]){0,120}"""
)
_FIELD = pattern(r"""<?(?:\w{1,20}:(?=\w+=))?(\w{1,20})["'\\]{0,4}(?: {0,20}[:=] {0,20}|>)""")
_NESTED = pattern(r"(?s)validation \{.{0,600}?(?:\n|\\n) {0,8}\}")
_UNQUOTED = pattern(r"(?:[^\n,\\]|\\(?!n)){0,200}")
_TEXT = pattern(r"([^\s<>]{1,4000}?)(?:\]\]>)?</")
_VALUES = words("value parametervalue default defaultvalue string")
_DESCRIBING = words("type description sensitive nullable noecho secure required serializeas translatable")
_MOST_FIELDS = 6


def value_start(text: str, at: int) -> int | None:
    """Where the value begins of the record whose name ends at `at`."""
    if text.startswith((":", '":'), at):
        at = text.index(":", at) + 1
    for _ in range(_MOST_FIELDS):
        gap = _GAP.match(text, at)
        if gap and (nested := _NESTED.match(text, gap.end())):
            at = nested.end()
            continue
        field = _FIELD.match(text, gap.end()) if gap and gap[0] else None
        if not field:
            return None
        if (name := field[1].lower()) in _VALUES:
            return field.end()
        if name not in _DESCRIBING:
            return None
        at = _past_value(text, field.end())
    return None


def element_text(text: str, at: int) -> tuple[int, int] | None:
    """The text of the XML element whose tag, or an attribute of it, has the name that ends at `at`."""
    close = text.find(">", at, at + 80)
    if close < 0 or "<" in text[at:close] or "\n" in text[at:close]:
        return None
    start = close + 1
    if text.startswith("<![CDATA[", start):
        start += len("<![CDATA[")
    match = _TEXT.match(text, start)
    return match.span(1) if match else None


def _past_value(text: str, at: int) -> int:
    if span := quoted(text, at):
        return span[1]
    match = _UNQUOTED.match(text, at)
    return match.end() if match else at
