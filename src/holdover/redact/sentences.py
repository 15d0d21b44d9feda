"""Secrets typed in a sentence: "the password is …", "use … as the password", "log in with admin / …"."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact import names
from holdover.redact.english import LINKS, is_ordinary
from holdover.redact.values import (
    KEPT_IN,
    LATIN,
    Span,
    Spans,
    is_measure,
    is_password_like,
    is_path,
    is_placeholder,
    is_product,
    is_random,
    is_wordlike,
    quoted,
)

_NOUN = pattern(r"(?:pass(?:w(?:or[dt]|d)|[ ]?phrase|code|e)?|pwd?|key|token|secret)(?![\w/(-])")
_VERB = pattern(
    r"[`*]{0,3}(?:['’]s(?: just| now| still)?"
    r"|(?: (?:for|of|to|on|in|at|i|we|für|du|de)(?: [^\s,;]{1,60}){1,5}?)??"
    r"(?:(?: (?:is|was|be|ist|lautet|est|è|(?:changed|set|reset|defaults) to"
    r"|(?:should|will|must|to) be))+\b:?|:(?= )| [-=–—→]>?(?= ))"
    r"(?: (?:now|just|still|actually|currently|simply|literally|always|set to))*|( to)):?\s{1,3}"
)
_FOREIGN_VERB = pattern(
    r"(?:ña|na)?(?:(?: [^\s,;:]{1,30}){0,4}? (?:es|é|e|is|ist|lautet|это|[—-])(?= )"
    r"|[是为為は는은]|(?: [^\s:]{1,30}){0,3} ?[:：=]| )"
    r"[:： ]{0,3}"
)
# The rest of a label, then one word that ends its line or stands alone below, in a code fence or not.
_LABELLED = pattern(
    r"(?m)[`*]{0,3}( (?:[^\n.]|\.\S){1,100}?)?:\*{0,2}(?:\s|\\n){1,20}(?:```\w*\s{1,20})?"
    r"""[`"']?(\S{6,4000}?)[`"']?(?=[ \r]{0,3}$|\\n)"""
)
_LABEL_ENDS = (
    ":\n",
    ":\\n",
    ":\r",
    ": \n",
    ":**",
    "**:",
    "`:",
    " is",
    " was ",
    " has ",
    " for ",
    " below",
    " (",
)
_COLUMN = pattern(r"(?m)(?:\t|  )[ \t]{0,60}(\S{6,4000}?)(?=[ \r]{0,3}$|\\n)")
_BESIDE_USER = pattern(
    r"""@[\w.-]{3,60}[`*]{0,2} / [`*]{0,2}([^\s`*"\\]{6,200})"""
    r"""|(?:auth ?=? ?|login)\(\\?["'][^"'\n]{1,80}["'], ?\\?["']([^"'\s\\]{6,200})"""
)
_AS_THE = pattern(
    r"""("[^"\n]+"|'[^'\n]+'|`[^`\n]+`|\S+) (as|for|is) (?:the|my|our|your|a|its) (?:[\w-]+ ){0,3}$"""
)
_LOGIN = pattern(
    r"(?:log(?:ged)?[ -]?[io]n(?:to)?|sign[ -]?in|cred(?:ential)?s)\b"
    r"(?:[^\n/]{0,40}?(?: (?:with|as|using|are|is)|:))?"
    r" [`*]{0,2}[\w.@+-]{2,60}[`*]{0,2}( / |/|:)"
)
_WORD = pattern(r"(?:[!#-\[\]-_a-~À-ɏ]|\\(?![n\"])){1,200}")
_MORE_WORDS = pattern(r"(?: [a-z]{2,20}){0,8}")
_PROVIDERS = ("google", "github", "gitlab", "apple", "microsoft", "facebook", "oauth", "saml", "oidc")
_CHANGES = ("set ", "setting ", "change", "update", "rotate")
_DESCRIBING = ("should be", "will be", "must be", "to be", "defaults to", "→")
_PARTICIPLES = ("é", "ée", "ado", "ada", "ido", "ida", "iert", "hasht", "sselt")  # "vérifié", "cifrada"
_ACCOUNTS = ("user", "login", "log in", "account", "admin")


def find(text: str, low: str, word: str) -> Spans:
    at = low.find(word)
    while at >= 0:
        noun = _NOUN.match(low, at)
        if noun and _stands_alone(low, at, noun[0]):
            before = low[max(0, at - 80) : at].replace("\\n", "\n\n").rpartition("\n")[2]
            # Only what is plainly a password may be a plain word.
            plain = len(noun[0]) > 6 or noun[0] in ("passwd", "pw") or before.endswith("mot de ")
            password = word in ("pass", "pw")
            if names.is_public(word, before.rstrip().rpartition(" ")[2]):
                pass  # a cache key
            elif span := _after(text, low, noun.end(), before, password, plain):
                yield span
            elif (low.startswith(_LABEL_ENDS, noun.end()) or before.endswith("api ")) and ":" in low[
                at : at + 110
            ]:
                yield from _labelled(text, noun.end(), noun[0], before)
            if span := _before(text, at, before, password, plain):
                yield span
        at = low.find(word, at + len(word))


def _stands_alone(low: str, at: int, noun: str) -> bool:
    if at and low[at - 1].isalpha():
        return len(noun) >= 6 and not low.endswith("ht", 0, at)  # dbpassword, but not monkey or htpasswd
    return low[at - 1 : at] not in ("/", "-")


def _after(text: str, low: str, at: int, before: str, password: bool, plain: bool) -> Span | None:
    if verb := _VERB.match(low, at):
        if verb[1] and not any(change in before for change in _CHANGES):
            return None
        if verb[0].lstrip("`* ")[0] in ":=" or (
            verb[0].rstrip()[-1] == ":" and "\n" in verb[0] and not plain
        ):
            return None  # an assignment
        # "Should be" and a name in code style mostly go on to describe.
        describes = verb[0][0] in "`*" or any(word in verb[0] for word in _DESCRIBING)
        span = _secret(text, verb.end(), password, plain and not describes and "\n" not in verb[0])
        return span if span and (not describes or is_password_like(text[span[0] : span[1]])) else None
    if not password or not text.startswith(" ", at):
        return None
    if text.startswith(" | ", at) and before.endswith("| "):
        return _secret(text, at + 3, password, False)  # a row of a table
    # No verb: "user bob, password hunter2", a .netrc line, SQL's PASSWORD '…'.
    account = any(word in before for word in _ACCOUNTS)
    if not plain and not account:
        return None
    is_code = text.startswith(("`", '"', '\\"'), at + 1) and before.endswith(("with ", "with the ", "and "))
    in_netrc = before.startswith("machine ") or (
        not before.strip() and "machine " in low[max(0, at - 150) : at]
    )
    is_literal = is_code or in_netrc or text.startswith("'", at + 1)
    span = _secret(text, at + 1, password, plain and is_literal)
    return span if span and (text[span[0]].isalnum() or account) and span[1] - span[0] >= 6 else None


def _labelled(text: str, at: int, noun: str, before: str) -> Spans:
    kind = names.kind_of(f"{before.rstrip().rpartition(' ')[2][-20:]} {noun}")
    match = _LABELLED.match(text, at) if kind and noun != "pass" else None
    if not match or not is_password_like(value := match[2]):
        return
    # A vague label, or a long one, often ends in something else: a user, an id, a commit.
    vague = kind == names.MAYBE or match[1] not in (None, " is", " below", " is below")
    one_case = value.islower() or value.isupper()
    if not vague or (not one_case and _is_unusual(value, kind == names.PASSWORD)):
        yield match.span(2)


def after_variable(text: str, low: str, start: int, end: int) -> Span | None:
    """The value that a sentence or a listing gives the secret variable at `start:end`."""
    before = low[max(0, start - 60) : start].replace("\\n", "\n").rpartition("\n")[2]
    if text.startswith(("  ", "\t"), end):
        column = None if before.strip() else _COLUMN.match(text, end)
        return column.span(1) if column and is_password_like(column[1]) else None
    verb = _VERB.match(low, end)
    if not verb or ":" in verb[0] or (verb[1] and not any(change in before for change in _CHANGES)):
        return None
    # Only "set … to" and quotes make a plain word the value.
    is_set = "set " in before[-8:] + verb[0] and verb[0].endswith("to ") and quoted(text, verb.end())
    span = _secret(text, verb.end(), True, bool(is_set))
    return span if span and (is_set or is_password_like(text[span[0] : span[1]])) else None


def _before(text: str, at: int, before: str, password: bool, plain: bool) -> Span | None:
    if not (" as " in before or " for " in before or " is " in before):
        return None
    match = _AS_THE.search(before)
    if not match:
        return None
    told = match[2] == "as" and before[: match.start()].endswith(("use ", "try ", "enter ", "type ", "with "))
    start = at - len(before) + match.start()
    span = _secret(text, start, password and (plain or told), plain and told)
    return span if span and (told or not is_wordlike(text[span[0] : span[1]])) else None


def find_logins(text: str, low: str, word: str) -> Spans:
    at = -1
    while (at := low.find(word, at + 1)) >= 0:
        match = _LOGIN.match(low, at)
        if not match or low.startswith(_PROVIDERS, match.end()):
            continue
        user = match[0].rpartition(" ")[2]
        if match[1] == "/" and "." in user and "@" not in user:
            continue  # a host and a path
        spaced = match[1] == " / "
        span = _secret(
            text, match.end(), True, spaced and any(w in match[0] for w in (" with ", " as ", " are ", ":"))
        )
        if span and (spaced or _is_clear_password(text[span[0] : span[1]])):
            yield span


def find_beside_user(text: str, low: str) -> Spans:
    """`bob@x.example / …`, `auth=("bob", "…")`, `login("bob", "…")`."""
    for match in _BESIDE_USER.finditer(low):
        start, end = match.span(1 if match[1] else 2)
        value = text[start:end].rstrip(".,;)")
        is_word = (
            match[2] and len(value) >= 8 and value.isalpha() and not is_ordinary(value.lower(), last=True)
        )
        if is_word or is_password_like(value):
            yield start, start + len(value)


def _is_clear_password(value: str) -> bool:
    return value[0].isalpha() and not any(mark in value for mark in "/.:(") and len(value) >= 6


def find_foreign(text: str, low: str, word: str) -> Spans:
    at = low.find(word)
    while at >= 0:
        at += len(word)
        verb = _FOREIGN_VERB.match(low, at)
        span = verb and _secret(text, verb.end(), True, word in LATIN and bool(verb[0].strip("ña ")))
        if span and not text.startswith(KEPT_IN, span[1]):
            yield span
        at = low.find(word, at)


def _secret(text: str, at: int, password: bool, plain: bool) -> Span | None:
    """The secret at `at`. A `password` may be short, and with `plain` it may be ordinary letters."""
    if text.startswith("**", at):
        at += 2
    if span := quoted(text, at):
        value = text[span[0] : span[1]]
        if is_placeholder(value) or is_path(value) or _is_code(value) or value[0] in " ,)":
            return None
        if plain:
            return None if value.isalpha() and is_ordinary(value.lower(), last=True) else span
        return span if " " not in value and _is_unusual(value, password) else None
    match = _WORD.match(text, at)
    if not match:
        return None
    value = match[0].rstrip(".,;:)?'*")
    if is_placeholder(value) or is_path(value) or _is_code(value) or value.startswith(("(", "--")):
        return None
    end = at + len(value)
    if _is_unusual(value, password):
        return at, end
    if not plain or not is_wordlike(value) or len(value) < 4 or value.endswith(_PARTICIPLES):
        return None
    more = _MORE_WORDS.match(text, end)
    rest = more[0].split() if more else []
    count = next((i for i, word in enumerate(rest) if is_ordinary(word)), len(rest))
    closed = count == len(rest) or rest[count] in LINKS
    if count >= 3 and closed and value.lower() not in LINKS and not value.endswith(("ed", "ing")):
        return at, end + sum(len(word) + 1 for word in rest[:count])  # a passphrase
    if is_ordinary(value.lower(), last=not rest or rest[0] in LINKS):
        return None
    return at, end + (sum(len(word) + 1 for word in rest[:count]) if closed else 0)


def _is_code(value: str) -> bool:
    name = value.removeprefix("process.env.")
    return (
        (name.isupper() and "_" in name and name.replace("_", "").isalpha())
        or value.endswith(("(", "()"))
        or (value.partition("(")[0].isalpha() and value.partition("(")[2].isdigit())  # varchar(255)
        or (value.count(".") + value.count("/") > 0 and is_wordlike(value.replace("/", ".")))
        or "://" in value
    )


def _is_unusual(value: str, password: bool) -> bool:
    """Whether no sentence about secrets would have this word in it."""
    if not password:
        return len(value) >= 12 and is_random(value) and "(" not in value and value.count("/") < 3
    if len(value) < 4 or is_wordlike(value.replace("'", "").rstrip("!")):
        return False
    first, dash, last = value.lower().rpartition("-")
    describes = dash and first and last.isalpha() and (is_ordinary(last) or first.isdigit())
    return not (describes or is_product(value) or is_measure(value))
