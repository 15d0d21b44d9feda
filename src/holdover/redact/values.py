"""What a value looks like: a placeholder, a path, words or random characters."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.lazy import pattern

Span = tuple[int, int]
Spans = Iterator[Span]

MARK = "[redacted]"
LONG_RUN = b"a" * 16  # the shape of the shortest token
# "Password" in other languages.
LATIN = ("senha", "contrase", "wachtwoord", "kennwort")
FOREIGN = (*LATIN, "ароль", "密码", "密碼", "パスワード", "비밀번호")
# In Japanese and Korean, "is kept in" and "is hashed with" follow their object.
KEPT_IN = ("に保存", "に保管", "にあ", "に入", "で管理", "で暗号", "でハッシュ", "에 저장", "에 있")

_CLOSERS = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "«": "»", "„": "“", "「": "」"}
_QUOTE_REACH = 4000
_REFERENCE = pattern(
    r"\\?\$(?:[{(]|(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?:$|[:/.$\\-]))"
    r"|[#%]?\{(?:$|[{%}]|[\w.]+(?:$|[}\[(:]))|<[^>]*>$|<[A-Za-z_<-]+$"
    r"|%(?:\w+%$|[a-z\d]$|\(|env\()|\[[A-Za-z _-]*\]?$"
    r"|__[A-Z_]+__$|</|!(?:secret|vault|Ref|Sub|GetAtt|ENV)$"
)
_PIECES = pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_TECHNICAL = pattern(
    r"""(?x)\d{4}-\d\d-\d\d.*                              # a date
    |v?[\d\W]+(?:-[a-z]+|[A-Za-z]{0,2}|[Pp]assword|chars|bytes|bits|days)  # an amount
    |\S*[\w\])]\.[a-z]{1,5}(?:[:#][\w:.-]*)?               # a file, a host, an email address
    |[\w.@-]*(?:/[a-z_.@-]+\d*)+/?                         # a folder, a branch
    |[\w.$]+[(<\[].*[)>\]][;,]? | .*[:,({\[]               # code
    |[A-Z]+(?:_[A-Z]+\d*)+ | [a-z_]+(?::|[+-]?=)\d+        # a variable
    |(?i:base|sha|utf|u?int|aes|argon|pbkdf|oauth|ed|[her]s)-?\d{1,5}(?:id|url)?(?:-\w+)*"""
)
_MEASURE = pattern(
    r"\d+/\d+|\d{1,3}(?:,\d{3})+|\d{4}-\d\d-\d\dT[\d:.+-]+Z?|\d\d?:\d\d(?::\d\d)?"
    r"|\d+(?:\.\d+)?(?:%|[mnµ]?s|[KkMG]i?B|-?(?:bits?|bytes?|chars|days?))"
)
_PRODUCT = pattern(
    r"(?i)1password\d?|keepass(?:xc|\d)|auth0|oauth2|fido2|base(?:32|58|64)(?:url)?|utf-?(?:8|16)|pkcs#?\d\d?"
    r"|(?:hmac-?)?sha-?(?:1|256|384|512)|argon2(?:id|i|d)?|pbkdf2|ed25519|chacha20|[her]s(?:256|384|512)"
    r"|aes-?(?:128|256)(?:-?[a-z]{3})?|rsa-?(?:2048|4096)|scram-sha-256|caching_sha2_password"
)
_EMPTY = frozenset(
    """null none nil undefined true false yes no on off n/a na todo tbd unset empty redacted hidden masked
    placeholder required optional missing read-only string str changeme change_me change-me""".split()  # noqa: SIM905
)
_HINTS = ("your", "insert-", "replace-", "paste-", "enter-")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def pieces(name: str) -> list[str]:
    """The words and numbers of a name in any case style, lowered."""
    return [piece.lower() for piece in _PIECES.findall(name)]


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret: `$TOKEN`, `<your-key>`, `****`, `null`."""
    low = value[:200].lower()
    if (
        low in _EMPTY
        or low.startswith((MARK[:-1], "not set"))
        or not low.strip("x*•.…~-_?#=|>[]{}()\\/,;:'\"`$ ")
    ):
        return True
    if low[0] in "$<{%[#\\_!" and _REFERENCE.match(value[:200]):
        return True
    if low.endswith(("...", "…", "***", "_xxx", "-xxx", "xxxx")) and len(low.rstrip(".…*x")) <= 13:
        return True
    if "****" in low or low.endswith("redacted") or ("..." in low and "<" in low):  # masked or cut short
        return True
    letters = low.replace("_", "").replace("-", "").replace(" ", "")
    return letters.isalpha() and (
        low.replace("_", "-").replace(" ", "-").startswith(_HINTS)
        or "your-" in low
        or " your " in low
        or low.endswith(("_here", "-here"))
    )


def is_path(value: str) -> bool:
    """Whether the value says where something is: a file or a URL."""
    if (
        value.startswith(("~/", "./", "../", "http://", "https://", "op://", "arn:", "vault:"))
        or value[1:3] == ":\\"
    ):
        return True
    if value.endswith((".pem", ".key", ".json", ".txt", ".p12", ".pub", ".yaml", ".yml", ".env", ".crt")):
        return True
    # Base64 can start with a slash too, but not with a folder's name.
    folder = value[1:].partition("/")[0]
    return value[:1] == "/" and folder.isalpha() and (folder.islower() or folder.istitle())


def is_rule(value: str) -> bool:
    """Whether the value says what a password must be like: `required|min:8`, a regular expression."""
    return value.startswith(("required|", "nullable|", "sometimes|", "/^", "^(", "^[")) or value == "hashed"


def is_version(value: str) -> bool:
    """Whether the value is a version or a range of them: `9.0.2`, `^1.7.0-beta.1`, `>=0.7,<1`."""
    numbers = value.removeprefix("workspace:").partition("-")[0].partition("(")[0]
    if numbers.strip("0123456789.^~<>=*xv,| "):
        return False
    return numbers.count(".") >= 2 or value.startswith(("^", "~", ">=", "workspace:"))


def is_measure(value: str) -> bool:
    """Whether the value is a count, a size or a time: `12/12`, `98.5%`, `350ms`. A date can be a password."""
    return len(value) <= 35 and bool(_MEASURE.fullmatch(value))


def is_product(value: str) -> bool:
    """Whether the value names what keeps or encodes secrets, with a digit in it: `1Password`, `argon2id`."""
    return bool(_PRODUCT.fullmatch(value))


def is_password_like(value: str) -> bool:
    """Whether a word is unlike all else that a report puts beside a name: a type, a file, a date."""
    if len(value) < 6 or " " in value or not value.isascii() or is_wordlike(value):
        return False
    if is_placeholder(value) or is_path(value) or is_version(value) or "://" in value:
        return False
    mixed = is_random(value) or any(c in "0123456789!@#$%^&" for c in value)
    return mixed and not _TECHNICAL.fullmatch(value[:200])


def is_random(value: str) -> bool:
    """Whether the value looks generated, as opposed to made of words and a number or two."""
    parts = _PIECES.findall(value[:200])
    size = sum(map(len, parts))
    if size < 8:
        return False
    wordy = sum(len(part) for part in parts if len(part) > 2 and part.isalpha() and has_vowels(part))
    numbers = sum(part.isdigit() for part in parts)
    if numbers == len(parts):
        return size >= 16
    return wordy < size * (0.8 if numbers > 2 else 0.5) or (len(parts) > 5 and size < 3 * len(parts))


def has_vowels(word: str) -> bool:
    return sum(map(word.lower().count, "aeiouy")) * 6 >= len(word)


def is_wordlike(value: str) -> bool:
    """Whether the value is only words, joined as in a name or a compound."""
    return all(part.isalpha() for part in value.replace("-", "_").replace(".", "_").split("_") if part) and (
        not is_random(value) or value.islower()
    )


def quoted(text: str, at: int) -> Span | None:
    """The inside of the quotation that opens at `at` and closes on that line. The quotes may be escaped."""
    start = at
    while text[start : start + 1] == "\\" and start - at < 7:
        start += 1
    closer = _CLOSERS.get(text[start : start + 1])
    if not closer:
        return None
    if start == at and text.startswith(closer * 3, at):
        closer *= 3
    start += len(closer)
    closer = text[at : start - len(closer)] + closer
    limit = start + _QUOTE_REACH
    end = text.find(closer, start, limit)
    while end > start and text[end - 1] == "\\" and text[end - 2] != "\\":
        end = text.find(closer, end + 1, limit)
    return (start, end) if end >= 0 and text.find("\n", start, end) < 0 else None
