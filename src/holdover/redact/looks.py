"""How much a value looks like a secret, by itself. The less it does, the more its setting must say."""

from __future__ import annotations

from functools import lru_cache

from holdover.lazy import pattern
from holdover.redact.values import has_vowels, is_password_like, is_placeholder, is_random, pieces

ORDINARY = 0
# Made by a program.
UUID = 1
DIGEST = 2  # of one case, as most hashes and ids are too
MIXED = 3
# Made up by a person.
NUMBERED = 4  # pebble1987, N0rthWind, Rainy-Tram-62
DECORATED = 5  # Pebble!Beach9

SHORTEST_CHOSEN = 7

_UUID = pattern(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_GROUPED = pattern(r"(?=(?:.*?[A-Z]\d){3})[A-Z0-9]{4,6}(?:-[A-Z0-9]{4,6}){3,7}")  # a licence
_WALLET_KEY = pattern(r"0x[0-9a-fA-F]{64}")
_ADDRESS = pattern(r"0x[0-9a-fA-F]+")
_PREFIX = pattern(r"(?:[A-Za-z][a-z]{1,15}\d?[_.-]){1,4}(?=.{16})")
_SECRET_PREFIX = pattern(r"(?i)(?:.*[_.-])?(?:sk|tok|token|key|api|secret|pat|live)[_.-]$")
_PUBLIC_PREFIXES = (
    *("toolu_", "srvtoolu_", "call_", "msg_", "req_", "resp_", "ses_", "org-", "org_", "user_", "proj_"),
    *("pk_", "pub_", "cus_", "acct_", "sub_", "price_", "prod_", "evt_", "pi_", "ch_", "age1", "AAAA"),
    *("sha1-", "sha256-", "sha384-", "sha512-", "SHA256:", "sha256:", "ssh-", "chatcmpl-"),
)
_FILE = pattern(
    r"\.[a-z]{1,5}$|^[.~]*/+[A-Za-z.][a-z.]{2,}/|^[a-z_.-]{3,}/[a-z0-9_.-]+/|^[a-z_.-]{5,}/|/[a-z_.-]{6,}/"
)
_WORD = pattern(r"[A-Z]?[a-z]{4,}|(?:SHA|AES|RSA)\d{3}|HTTP|JSON|PBKDF")
_UNBROKEN = pattern(r"[A-Za-z0-9]{9}")

_SYMBOL = pattern(r"[!#$%&*@^?+]")
_NOT_CHOSEN = pattern(
    r"""(?x)[-$@#&*%!?+^.].* | .*[][(){}<>=/\\|:;,].*             # a variable, an option, code
    |.*(?:[!?]\.[A-Za-z]|&&|\+\+|\*\*|\.\*|\.\.|%[0-9A-F]{2}|%[sdv]\b|\$[A-Z_]{3}|&(?:\#|(?:amp|quot|lt|gt)$)).*
    |[\w.]+[*+^%]\d{1,2} | \w+\.\w+[*+].* | .*(?:a-z|A-Z|0-9).*     # a sum, a class of characters
    |.*@(?:[\w-]+\.[\w.-]+|[v^~]?\d{1,2}|\dx|[a-z][a-z-]+\d*|[0-9a-f]{7,})   # an address, a package's version
    |(?:[a-z_.-]+|[A-Z]+|Issue|Bug|Ticket)\#\d+ | .*\.[a-z]{1,5}(?:[#?].*)?  # an issue, a file
    |[\w.]+![rsa]                                                  # a conversion in an f-string
    |[\w.-]*[?+*&] | (?:Ctrl|Cmd|Alt|Shift)\+.* | \w+\$\d | [A-Z]&[A-Z](?![a-z]).*"""
)
_NUMBERED = pattern(
    r"(?:[A-Za-z]{4}|[A-Z][a-z]{2})[_.-]?\d\d+[A-Za-z]{0,4}$"  # a word and a number
    r"|[A-Za-z][01345]{1,2}[a-z]{2}|[a-z]{2}[0134][a-z]"  # digits for letters
    r"|[a-z]{4}\d+[A-Za-z][a-z]{2}|[a-z]{3}[0134][a-z][A-Z]|[a-z][0134][a-z](?:$|[_-])"
)
# Names of things that are spelled like that too.
_TECHNICAL = pattern(
    r"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:base|sha|md|utf|u?int|float|aes|rsa|argon|pbkdf|o?auth|html|http|ipv|ed|curve|win|windows|python|java"
    r"|node|chrome|safari|firefox|android|next|react|ubuntu|rfc|iso|log|neo|vector|issue|line|port|step|phase|error|route)-?\d"
    r"|(?<![A-Za-z])[sxvSV]\d(?![a-z]{3})"
    r"|[a-z]V\d|1[Pp]assword"
)
_HEX_PART = pattern(r"(?:^|[_.-])[0-9a-f]{7,}(?:$|[_.-])")


@lru_cache(maxsize=1024)  # the same ids come back
def generated(value: str) -> int:
    """UUID, DIGEST, MIXED or ORDINARY."""
    value = value[:200].rstrip("=")
    if len(value) < 16 or value.startswith(_PUBLIC_PREFIXES):
        return ORDINARY
    if _UUID.fullmatch(value):
        return UUID
    if _GROUPED.fullmatch(value) or _WALLET_KEY.fullmatch(value):
        return DIGEST
    if _ADDRESS.fullmatch(value) or _FILE.search(value) or is_placeholder(value):
        return ORDINARY
    prefix = match[0] if (match := _PREFIX.match(value)) else ""
    body = value[len(prefix) :]
    if body.islower() or body.isupper():
        if prefix and not _SECRET_PREFIX.match(prefix):
            return ORDINARY  # a cache key, a pod
        return DIGEST if body.isalnum() and len(pieces(body)) > 4 and is_random(body) else ORDINARY
    in_words = sum(len(word) for word in _WORD.findall(body) if word.isupper() or has_vowels(word))
    longest_mean = 2.8 if body.isalpha() else 3.6  # of the pieces; a name has few digits
    is_noise = in_words < 0.55 * len(body) and len(body) < longest_mean * len(pieces(body))
    return MIXED if is_noise and _UNBROKEN.search(body) else ORDINARY


@lru_cache(maxsize=1024)
def chosen(value: str) -> int:
    """DECORATED, NUMBERED or ORDINARY."""
    if not SHORTEST_CHOSEN <= len(value) <= 64 or not value.isascii() or " " in value:
        return ORDINARY
    has_digit = any(map(str.isdigit, value))
    inner = "!" in value[:-1] or "&" in value[:-1] or "%" in value[:-1]  # Foo#bar and Foo$Bar are code
    if not (has_digit or inner) or sum(map(str.isalpha, value)) < 3:
        return ORDINARY
    if _NOT_CHOSEN.fullmatch(value) or is_placeholder(value):
        return ORDINARY
    one_case = value.islower() or value.isupper()
    if _SYMBOL.search(value):
        return DECORATED if has_digit or not one_case else ORDINARY
    if value.isupper() or (one_case and not value.isalnum()):
        return ORDINARY  # a ticket, a host, a style's class
    if _TECHNICAL.search(value) or _HEX_PART.search(value) or not is_password_like(value):
        return ORDINARY
    return NUMBERED if _NUMBERED.search(value) or (not one_case and is_random(value)) else ORDINARY
