"""Long random values near a word for a secret, in whatever syntax or sentence they stand."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact import labels, looks
from holdover.redact.english import is_ordinary
from holdover.redact.values import LONG_RUN, Spans, pieces, words

# Nearly every random value has one of these, and few paths and names have.
_REST_OF_LONG_RUN = rb"[aA0-]*(?<=[aA0-]{16})"
_DIGIT_THEN_LETTER = pattern(rb"0[aA]" + _REST_OF_LONG_RUN)
_LONE_SMALL_LETTER = pattern(rb"AaA" + _REST_OF_LONG_RUN)
_PADDING = pattern(r"={1,2}(?![\w=])")
_ESCAPE = pattern(r"(?<=\\)[nrt]")
_NEXT_IN_LIST = pattern(r"""(?:\\n|[\s"',\\]){1,40}(?:- ["']?)?""")
_ENDS_LINE = pattern(r"""[ \t\r"'`\\*,;.)\]]{0,8}(?:$|\n|(?<=\\)n|</)""")
# "… is the new key", `… > ~/.token`, `… | gh auth login`.
_NAMED_AFTER = pattern(
    r"""[\\"'`*)\];,]{0,6}(?: {1,40}|(?: \S{1,40}){2,3} (?=is a|as the))"""
    r"(is|as|for|<-+|←|>>?|\||#|//) ?([^\n.,;]{1,60}?|\S{1,80})"
    r"(?: (?:for|of|to|i|we|and|in|on|when) |[.,;]?(?:$|\s*\n|\\n)|[.,;] )"
)
_GIVING = words(
    """is was s be are use try using to one now with here this instead provided value string str default byte
    bytes"""
)
_OF_HASHES = words("git gpg commit cache sha md checksum fingerprint")
_ARGUMENT = pattern(r"""(?:\b\w+\((?:[^()]{1,40}, ?)?b?\\?["']| -[kpt] \\?["']?)$""")
_LOOKUPS = words(
    "get find fetch load open doc document file delete equal equals be assert contain decode atob parse"
)
_COMMIT_LENGTH = 40
_KEY_LENGTH = 32


def find(text: str, kinds: bytes) -> Spans:
    """`kinds` is the text in `shapes.KINDS`."""
    last = 0  # the end of the last secret
    for start, stop in _runs(text, kinds):
        value = text[start:stop].rstrip(".")
        end = start + len(value)
        if value.startswith("//"):
            yield from _in_url(value, end)
        elif look := looks.generated(value):
            end = padding.end() if (padding := _PADDING.match(text, end)) else end
            follows = last and _NEXT_IN_LIST.fullmatch(text, last, start)
            if follows or _is_secret(text, start, end, look):
                yield start, end
                last = end


def _runs(text: str, kinds: bytes) -> Spans:
    signs = [*_DIGIT_THEN_LETTER.finditer(kinds), *_LONE_SMALL_LETTER.finditer(kinds)]
    floor = 0
    for stop in sorted({sign.end() for sign in signs}):
        start = max(kinds.rfind(b" ", floor, stop), kinds.rfind(b"!", floor, stop)) + 1
        yield start + bool(_ESCAPE.match(text, start)), stop
        floor = stop


def _in_url(address: str, end: int) -> Spans:
    """`…/reset-password/VALUE`"""
    folder, _, value = address.rpartition("/")
    if len(value) >= len(LONG_RUN) and looks.generated(value) == looks.MIXED:
        name = folder.rpartition("/")[2][-40:]
        if not name.endswith("s") and labels.in_words(name).says >= labels.KEY:  # /tokens/ leads to an id
            yield end - len(value), end


def _is_secret(text: str, start: int, end: int, look: int) -> bool:
    if text[start - 1 : start] in ("#", "@", "$", "|") or text[end : end + 1] in ("(", "@"):
        return False
    lines = labels.lines_before(text, start)
    label = labels.of(lines)
    if label.says == labels.OTHER:  # unless that was the argument before it
        return lines[-1].endswith((', "', ", '")) and _is_named_after(text, end, look, lines[-1])
    opens_line = not any(map(str.isalpha, lines[-1]))
    if label.says and (not opens_line or _ENDS_LINE.match(text, end)):
        if look == looks.MIXED and (label.says > labels.ACCESS or label.field or _is_introduced(lines)):
            return True
        if _is_given(label, lines, look, end - start == _COMMIT_LENGTH, opens_line):
            return True
    if label.field:
        return look == looks.MIXED and labels.of_block(lines) >= labels.SECRET
    if look == looks.MIXED and end - start >= _KEY_LENGTH and _is_bare_argument(lines[-1]):
        return True
    return _is_named_after(text, end, look, lines[-1])


def _is_introduced(lines: list[str]) -> bool:
    return "".join(lines).rstrip(" \t\r\"'`\\*").endswith((":", "=", "(", ","))


def _is_bare_argument(before: str) -> bool:
    """`new Stripe("…")`, `-k …`: a literal this long and this random is rarely anything else."""
    match = _ARGUMENT.search(before[-80:])
    return bool(match and _LOOKUPS.isdisjoint(pieces(match[0])))


def _is_given(label: labels.Label, lines: list[str], look: int, like_commit: bool, opens_line: bool) -> bool:
    """Whether a value that could as well be a hash or an id is handed over as the secret."""
    if not _OF_HASHES.isdisjoint(pieces(lines[-1][-80:])) and not label.field:
        return False
    if look == looks.UUID and label.says < labels.SECRET:
        return False
    between = [word for word in label.between if len(word) > 1 or word == "s"]
    if label.field:
        return label.says >= labels.SECRET or not between
    if label.says == labels.ACCESS:
        if look == looks.MIXED:
            return not between or between[-1] in _GIVING
        is_option = lines[-1].endswith((" -t ", " -k ", " -p "))
        return not opens_line and (is_option or between in ([], ["new"], ["with"]))
    introduced = _is_introduced(lines)
    if opens_line:
        return introduced or not like_commit
    if like_commit and label.says == labels.KEY:
        return between in (["is"], ["s"])
    if not between:
        return True
    if between[0] not in _GIVING and not is_ordinary(between[0]):
        return False  # "the secret scan is …": the word only describes another
    if between[-1] in ("is", "was") and "and" in between and between[-2] not in ("one", "it", "value"):
        return False  # "I rotated the token and the build is …"
    return between[-1] in _GIVING or (introduced and len(between) <= 6 and not like_commit)


def _is_named_after(text: str, end: int, look: int, before: str) -> bool:
    match = _NAMED_AFTER.match(text[end : end + 160])
    if not match or (match[1] in ("|", ">", ">>") and "echo" not in before and "printf" not in before):
        return False
    label = labels.in_words(match[2])
    if look == looks.MIXED:
        return label.says >= labels.ACCESS and len(label.between) <= 1
    least = labels.SECRET if match[1] in ("#", "//") else labels.KEY
    return label.says >= least and not label.between and match[1] != "for"
