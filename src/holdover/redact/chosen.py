"""Values that look like a password someone made up, in a statement, command or sentence about logging in."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact import labels, looks
from holdover.redact.values import KEPT_IN, Span, Spans, pieces, words

_PART = r"[\w!#$%&*@^?+.~-]"
_REST = pattern(f"(?a){_PART}*")  # ASCII, so that a word of another script ends it
_WITH_DIGIT = pattern(rf"(?a)(?<!{_PART})(?={_PART}{{0,40}}?\d){_PART}{{7,}}")
_DIGIT = pattern(r"[0-9]")
_UNMISTAKABLE = pattern(r"[A-Z][a-z]{2,}!(?:[A-Z][a-z]{2,})+\d+")  # needs no word beside it
_ACCOUNT = pattern(
    r"(?i)user|admin|root|account|connect|sudo|wifi|sql|jdbc|dsn|ldap|smtp|ftp|ssh|keychain|keystore"
    r"|identified|community| [-/]p[ :]"
)
_PAIR = pattern(
    r"""(?i)(?:auth|cred|login|connect|user|wifi|sign_?in)[\w.]{0,30}\([^()]{0,150}["'], ?\\?["']$"""
    r"""|crypt[\w.]{0,12}\(b?\\?["']$"""
)
_AFTER_USER = pattern(
    r"""(?i)(?:(?:add|create|set)[_-]?user \S+ (?:on >)?"""
    r"""|\b(?:admin|root)[`*]{0,2} / [`*]{0,2}|\badmin:|/pass\w*:"""
    r"""|(?: -u|--user\w*|login) [^|;&]* -p ?)["']?$"""
)
_LOOKUP = pattern(r"(?i)(?:get|find|read|load|fetch|query|locator|env|class|test|describe|import)\w{0,30}\($")
_GIVING = words("is was s be to now use try with and actually just still type enter")
_WHERE = words("user username name account host for on in at by as from of")
_QUOTES = ("'", '"')


def find_decorated(text: str, symbols: list[int]) -> Spans:
    """The words that hold one of these symbols, such as `Pebble!Beach9`. Little else looks like that."""
    end = 0
    for at in symbols:
        if at < end:
            continue
        start = at - _length(text[max(0, at - 65) : at][::-1])
        end = at + _length(text[at : at + 65])
        if end - start < looks.SHORTEST_CHOSEN:
            continue
        span = _trimmed(text, start, end)
        if looks.chosen(text[span[0] : span[1]]) == looks.DECORATED and _is_for_access(text, *span):
            yield span


def _length(text: str) -> int:
    match = _REST.match(text)
    return match.end() if match else 0


def _trimmed(text: str, start: int, end: int) -> Span:
    """Without an escape or emphasis before it, and the punctuation of its sentence or a host after it."""
    start += text[start - 1 : start + 1] in ("\\n", "\\t")
    word = text[start:end]
    if text[end : end + 1] in _QUOTES and text[start - 1 : start] in _QUOTES:
        return start, end
    if text[start - 1 : start] == "/" and "@" in word:
        word = word.rpartition("@")[0]  # scott/tiger@orcl
    bare = word.removeprefix("**")
    start += len(word) - len(bare)
    return start, start + len(bare.rstrip(".?").removesuffix("**"))


def _is_for_access(text: str, start: int, end: int) -> bool:
    lines = labels.lines_before(text, start)
    own = lines[-1]
    word = own.rpartition(" ")[2]
    if (word.count("/") > 1 and not word.endswith(":")) or text[end : end + 1] in ("(", "[", "=", "/"):
        return False
    label = labels.of(lines)
    if label.says >= labels.ACCESS or _UNMISTAKABLE.fullmatch(text, start, end):
        return True
    if label.field and not own.endswith(":"):  # admin:VALUE is no field
        return False
    if _ACCOUNT.search(labels.without_folders(own[-120:])):
        return True
    return labels.in_words(text[end : end + 60].partition("\n")[0]).says in (labels.PASSWORD, labels.ACCESS)


def find_numbered(text: str, low: str, word: str) -> Spans:
    """The likes of `pebble1987` after `word`. Names look like that too, so it must be handed over."""
    at = low.find(word)
    while at >= 0:
        stop = text.find("\n", at, at + 160)
        stop = at + 160 if stop < 0 else stop
        limit = stop + _length(text[stop : stop + 65])  # the end of a word that `stop` cuts
        if _DIGIT.search(text, at, limit):
            for match in _WITH_DIGIT.finditer(text, at, limit):
                start, end = _trimmed(text, *match.span())
                if looks.chosen(text[start:end]) == looks.NUMBERED and _is_given(text, start, end):
                    yield start, end
        at = low.find(word, stop)


def _is_given(text: str, start: int, end: int) -> bool:
    if text[end : end + 1] in ("(", "[", "=", "/", ":") or text[start - 1] in "\\<":
        return False
    if text.startswith(KEPT_IN, end):
        return False
    own = labels.lines_before(text, start)[-1]
    label = labels.of([own])
    if _AFTER_USER.search(own[-120:]):
        return True
    last = label.between[-1] if label.between else ""
    if text[start - 1] == "/":
        return False
    if text[start - 1] in _QUOTES:
        if _PAIR.search(own[-200:]):
            return True
        if _LOOKUP.search(own[-50:].rstrip("\\\"'")) or last in _WHERE:
            return False
        return label.says == labels.PASSWORD or (label.says == labels.SECRET and "=" in own[-30:])
    if label.field:
        return label.says == labels.PASSWORD and text[end : end + 1] not in (",", ";", ")")
    if label.says == labels.PASSWORD:
        if "htpasswd" in own:
            return False  # a file and a user come first
        return not last or last in _GIVING or own.endswith(": ") or not own[-3:].isascii()
    unlocks = label.says == labels.ACCESS and not {"log", "login", "unlock"}.isdisjoint(pieces(own))
    return unlocks and last in ("with", "using", "and")
