"""What a browser test or a script types into a password field."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact.values import Spans, is_placeholder, pieces, quoted, words

# From a field's name to the literal that is typed: in a chained call, or as the next argument.
_TYPING = r"(?:fill(?:_?in)?|type(?:_?text)?|send_?keys|press_?sequentially|set_?value|(?:enter|input)_?text)"
_CHAINED = pattern(rf"""[^\n;]{{0,80}}?(?:(?:\n|\\n)\s{{0,40}})?\.{_TYPING}\(\s?(?=\\?["'`])""")
_CALL = pattern(rf"\b{_TYPING}[( ][^\n;]*$")
_NEXT_ARGUMENT = pattern(r"""[^\n;,]{0,60}, ?(?:with: )?(?=\\?["'`])""")
_OTHER_FIELDS = words("email user username name search")


def find(text: str, low: str, word: str) -> Spans:
    at = low.find(word)
    while at >= 0:
        match = _CHAINED.match(low, at)
        if not match and (argument := _NEXT_ARGUMENT.match(low, at)):
            match = argument if _CALL.search(low, max(0, at - 80), at) else None
        if match and _is_field(text, at, match.end()) and (span := quoted(text, match.end())):
            value = text[span[0] : span[1]]
            if not is_placeholder(value) and "${" not in value:
                yield span
        at = low.find(word, match.end() if match else at + len(word))


def _is_field(text: str, at: int, end: int) -> bool:
    name, *rest = pieces(text[at:end])
    is_password = name in ("pass", "password", "passwd", "passphrase", "passcode", "pw", "pwd")
    return is_password and not text[at - 2 : at].endswith("by") and _OTHER_FIELDS.isdisjoint(rest)
