"""Values given to a secret's name: env files, JSON, YAML, code, query strings, headers and long flags."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact import labels, looks, names, records, sentences
from holdover.redact.english import is_ordinary
from holdover.redact.values import (
    Span,
    Spans,
    is_measure,
    is_password_like,
    is_path,
    is_placeholder,
    is_product,
    is_random,
    is_rule,
    is_version,
    is_wordlike,
    pieces,
    quoted,
    words,
)

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
# From inside a name to the start of its value.
_OPERATOR = pattern(
    r"""([\w-]{0,60})(?![\w-])"""
    r"""(?:[\\"'\]*`]{0,8}[ \t]{0,40}(:=|=>|\?=|<-|[:=]|(?<=["']),)(?:\*\* )?"""
    r"""|([>(]|</)|[\\"'\]*`)]{0,4}\s|\\?["']?(?=>|\\n))[ \t]{0,40}"""
)
_TYPED = pattern(r"""(?:[&\w.\[\]| ]{1,30} |[A-Za-z]{1,10})= ?(?=\\?["'`])""")
_VARIABLE = pattern(r"[A-Z_]+")
_BLOCK = pattern(r"[|>][+-]?\r?\n( +)(\S.*(?:\n\1.+)*)")
_BARE = pattern(r"""(?:[^\s"'`\\\x1b]+|\\(?![nrt"'\\])|(?<=\w)["'`](?=\w))+""")
_NEXT_FIELD = pattern(r"[&;,][\w .-]{1,30}=|&amp;|&&|</|;$")
_CODE = pattern(
    r"[&*!@(\[{]*[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[\w$]+)*(?:!?[(\[]|<(?:[A-Za-z\[(&*]|$))|[(\[{]"
)
_MEMBER = pattern(r"[A-Za-z_$][A-Za-z_]*\d{0,2}(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+!?$")
_NUMBERED_NAME = pattern(r"[A-Za-z][a-z]+\d+(?:[A-Z][a-z]{2,})+$")  # ed25519Seed
_NUMBERED_TYPE = pattern(r"(?:[Uu]?[Ii]nt|Base|Utf)\d+[A-Za-z]*$")
_SCHEME = pattern(r"(?i)(bearer|basic|[\w-]{0,20}(?:token|key)|bot|negotiate|ntlm|oauth|ssws|splunk|dpop) +")
_MORE_WORDS = pattern(r"(?m)(?: [a-z]{2,20}){2,23}(?=\r?$|\\n)")
_ANOTHER_WORD = pattern(r" [A-Za-z\[]")
# The old value and the arrow, in a plan or a log of changes.
_REPLACED = pattern(
    r"""(?:\((?:sensitive|known|not )[a-z ]{0,20}\)|\\?"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s()]{1,200})"""
    r" (?:->|=>|→) "
)
_ASKING_VERBS = words("get read ask prompt enter find load fetch require validate test")
_SECRET_OBJECT = pattern(r"[a-z0-9.-]*(?:creds|credentials|tls|certs?|-password)(?:-[a-z0-9]{1,10})*|id=.*")
_LOCATION = pattern(r"[a-z]{2,20}[/:][a-z0-9_./:-]*|id_[a-z0-9]{3,8}")  # of an object, a row, an SSH key
_SETTING_VERBS = words("set with make check verify hash encode change update")
_COOKIE = pattern(r"""([\w.%-]{1,80})=("[^\s;"]+"|[^\s;"'`\\]*)(?:; ?)?""")
_COOKIE_ATTRIBUTES = words("path domain expires max-age samesite priority locale lang theme")
_QUOTES = ('"', "'", '\\"')
_FALLBACKS = ("|| ", "?? ", "?: ", "or ")
_SETTERS = ("env ", "set ", "setenv ", "setx ", "-x ", "-gx ", "#define ")


def find(text: str, low: str, word: str) -> Spans:
    at = low.find(word)
    while at >= 0:
        match = _OPERATOR.match(low, at)
        if not match:
            at = low.find(word, at + len(word))
            continue
        floor = max(0, at - 60)
        start = floor + len(low[floor:at].rstrip(_NAME_CHARACTERS))
        if text[start - 1 : start + 1] in ("\\n", "\\t"):
            start += 1
        name, operator, at = text[start : match.end(1)], match[2] or match[3] or " ", match.end()
        before = low[max(0, start - 12) : start]
        in_prose = operator == " " and name.isalpha() and name != "requirepass" and text[match.end(1)] == " "
        if operator == " " and text.startswith(_QUOTES, at) and _is_directive(text, start, name, at):
            operator, in_prose = "=", False
        if (not in_prose or before.endswith((":", "<"))) and (kind := _kind(name, operator, before)):
            if kind == names.COOKIE:
                spans = list(_cookies(text, at)) if operator in ":=" else []
            else:
                span = _in_record(text, match.end(1), name, kind, before)
                span = span or _value(text, at, name, kind, operator, before)
                if not span and operator == " " and "_" in name and name.isupper() and kind >= names.LIKELY:
                    span = sentences.after_variable(text, low, start, match.end(1))
                spans = [span] if span else []
                if operator in ":=" and (span := _new_value(text, at, name, kind)):
                    spans.append(span)
            for span in spans:
                yield span
                at = span[1]
        at = low.find(word, at)


def _is_directive(text: str, start: int, name: str, at: int) -> bool:
    """Whether only spaces give the quotation at `at` to the name, as in nginx, Gradle or nmcli."""
    kind = names.kind_of(name)
    is_header = kind == names.AUTHORIZATION or (kind == names.LIKELY and name.lower().startswith("x-"))
    is_password = kind == names.PASSWORD and len(name) > 4 and name[0] != "-"  # `pass "…"` reports a test
    if not (is_header or is_password) or text[start + len(name) : at].strip(" \t"):
        return False
    span = quoted(text, at)
    if not span or not text[span[0]].isalnum() or pieces(name)[0] in _ASKING_VERBS:
        return False
    if is_ordinary(text[span[0] : span[1]].lower(), last=True):
        return False
    earlier = text[max(0, start - 40) : start].rpartition("\n")[2].lower().split()
    return is_header or not (earlier and is_ordinary(earlier[-1]))  # a sentence has its own rules


def _new_value(text: str, at: int, name: str, kind: int) -> Span | None:
    """The secret after the arrow of `password = "old" -> "new"`."""
    old = _REPLACED.match(text, at)
    span = _value(text, old.end(), name, kind, ":", "") if old else None
    if span and (text[span[0] - 1] in "\"'" or is_password_like(text[span[0] : span[1]])):
        return span
    return None


def _kind(name: str, operator: str, before: str) -> int:
    if before.endswith("</") or (operator == ":" and before[-1:] == ":" and name == "secret"):
        return names.HARMLESS  # a closing tag, a part of an ARN
    follows_word = before[-1:] == " " and before[-2:-1].isalpha()
    if operator == ":" and follows_word and name.isalpha() and names.is_public(name, before.split()[-1]):
        return names.HARMLESS  # "cache key: …"
    if name in ("pass", "--pass", "pw") and operator in ":=":
        # "All tests pass: …", "one more pass: …", `const pass = score > 1`, `DEBUG=pw:api`.
        if follows_word and before.split()[-1] in names.ROUNDS:
            return names.HARMLESS
        in_sentence = follows_word and ":" not in before
        if in_sentence or before.endswith("=") or (name == "--pass" and operator == ":"):
            return names.LIKELY
    return names.kind_of(name)


def _in_record(text: str, end: int, name: str, kind: int, before: str) -> Span | None:
    if (at := records.value_start(text, end)) is not None:
        return _value(text, at, name, kind, ":", "")  # name: DB_PASSWORD, value: ...
    if (
        kind >= names.LIKELY
        and before.endswith(('"', ".", ":", "<"))
        and (span := records.element_text(text, end))
    ):
        return span if is_password_like(text[span[0] : span[1]]) else None
    return None


def _value(text: str, at: int, name: str, kind: int, operator: str, before: str) -> Span | None:
    """The secret that starts at `at`, if the way it is joined to its name makes it an assignment."""
    variable = name.isupper() and names.is_secret_variable(name)
    if operator == "</":
        return None
    if operator == "(":
        # set_password("..."), and a builder's .password("..."); others take the name of a secret.
        builder = before.endswith(".") and name.lower() in ("password", "passphrase", "apikey", "api_key")
        if not (builder or pieces(name)[0] in _SETTING_VERBS) or not (span := quoted(text, at)):
            return None
        if text.startswith((', "', ", '"), span[1] + 1):
            return None  # a user or a service comes first
    elif operator in " ,":
        if operator == ",":
            # define("DB_PASSWORD", "..."), but not a list of names.
            span = quoted(text, at)
            call = before.rstrip("\\\"'# ")
            called = call.endswith("(") and (variable or "-" in name or name.istitle() or before[-1] == "#")
            if not span or not called or _VARIABLE.fullmatch(text, *span):
                return None
        elif variable and text.startswith(_FALLBACKS, at):
            span = quoted(text, at + 3)  # process.env.JWT_SECRET || "..."
            if not span or _VARIABLE.fullmatch(text, *span) or text[at + 3] == "`":
                return None
            at, operator = at + 3, "="
        elif name.startswith("--") or (name[0] == "-" and len(name) > 5 and before.endswith(" ")):
            if text.startswith("-", at) or text[at - 1] == "\n":
                return None
        elif text[at - 1] == "\n" or not (before.endswith(_SETTERS) or name == "requirepass"):
            return None
    elif operator == ">" and not before.endswith("<"):
        return None
    elif text.startswith((":", "=", "//"), at) or (before.endswith("/") and operator == ":"):
        return None  # a comparison, a module path, or a file's name before a line of grep's output
    elif operator == ":" and before.endswith("${"):
        at += text.startswith("-", at)
        if text.startswith(("?", "+"), at):
            return None
    elif operator == ":" and (typed := _TYPED.match(text, at)):
        at = typed.end()
    if text.startswith(("|", ">"), at) and (block := _BLOCK.match(text, at)):
        return block.span(2) if kind >= names.LIKELY and not block[2].startswith("-----") else None
    if text[at : at + 2] in ("N'", 'b"', "b'", 'r"', "r'", 'f"', "f'"):
        at += 1
    if kind == names.AUTHORIZATION:
        return _authorization(text, at)
    if span := quoted(text, at):
        value = text[span[0] : span[1]]
        if _SCHEME.match(value) and " " not in value.partition(" ")[2]:
            return _authorization(text, at)
        if text[at] == "`" and variable and text[at - 1] == "=" and " " in value:
            return None  # a command's output
        if name.lower().endswith("secret") and " " in value and not variable:
            kind = names.PASSWORD
        span = span if _is_secret_literal(value, kind, variable and operator != " ") else None
    else:
        span = _bare(text, at, name, kind, operator, variable)
    return None if span and _is_name(text[span[0] : span[1]], name) else span


def _is_name(value: str, name: str) -> bool:
    """Whether the value is what something is called: a Kubernetes Secret, a field, a key in storage."""
    if name.endswith(("secret", "Secret", "secretKey")) and _SECRET_OBJECT.fullmatch(value):
        return True
    if labels.is_translation(value):
        return True
    if names.kind_of(name) == names.MAYBE and _LOCATION.fullmatch(value):
        return True
    if len(value) > 60 or not value.replace("_", "").replace("-", "").isalnum():
        return False
    said, own = pieces(value), pieces(name)
    if names.kind_of(name) == names.PASSWORD:
        return False
    return (len(said) > 1 and said == own) or (own[-2:] == ["token", "key"] and "token" in said)


def _is_secret_literal(value: str, kind: int, variable: bool) -> bool:
    if _is_harmless(value) or value[0] in " ,)" or "${" in value:
        return False
    if " " in value:
        # A passphrase, unless it reads like a label or a message.
        parts = value.lower().split()[:20]
        if variable and "password" not in value.lower():
            return not value.endswith((".", ":"))
        return kind == names.PASSWORD and not (
            "password" in value.lower()
            or sum(is_ordinary(part.strip(".,:!")) for part in parts) * 2 >= len(parts)
        )
    if kind == names.PASSWORD:
        return value.lower() not in ("password", "passwort", "pass", "fail")
    if kind == names.LIKELY:
        return variable or (len(value) >= 6 and (len(value) >= 12 or not is_wordlike(value)))
    if len(value) >= 20 and "Secret" in value and value[-1].isdigit():
        return True  # "Key": "MySuperSecretSigningKey2024"
    return _is_generated(value) or (variable and len(value) >= 8 and not is_wordlike(value))


def _is_harmless(value: str) -> bool:
    # The password in a URL and the body of a key have rules of their own.
    if "://" in value[:30] or value.startswith("-----"):
        return True
    return is_placeholder(value) or is_path(value) or is_version(value) or is_rule(value) or is_product(value)


def _is_generated(value: str) -> bool:
    if any(symbol in value for symbol in "!#$%&*^"):
        return len(value) >= 16 and is_random(value)
    return looks.generated(value) >= looks.DIGEST


def _bare(text: str, at: int, name: str, kind: int, operator: str, variable: bool) -> Span | None:
    tight = operator == "=" and text[at - 1] == "="
    if operator == "=" and not tight and text[at - 2 : at] == "= " and text[at - 3] != " " and name.isupper():
        return None  # set to nothing; what follows is the next word of the command
    if tight and variable and text.startswith(("'", '"', '\\"'), at):
        at += 1 + (text[at] == "\\")  # the line was cut before its closing quote
    match = _BARE.match(text, at, at + 300)
    if not match:
        return None
    value = match[0]
    setting = variable and tight
    if not setting or text[max(0, at - len(name) - 2)] in "?&;":
        if field := _NEXT_FIELD.search(value):
            value = value[: field.start()]
        if (code := _CODE.match(value)) and (
            is_wordlike(code[0].strip("&*![(<").replace("<", "_"))
            or "::" in code[0]
            or "()" in value
            or value[-1] in "()[]{,;:"
        ):
            return None
    value = value.rstrip(";" if setting else ",;)]}.:")
    if _is_harmless(value) or _is_harmless(match[0]) or (not setting and is_measure(value)):
        return None
    end = at + len(value)
    if name == "passwd" and operator == ":" and value.isalpha() and _ANOTHER_WORD.match(text, end):
        return None  # what the program says, or where the system looks up its users
    if setting:
        secret = not (value.isdigit() and len(value) < 4) and not value.endswith(("()", "(", "[", ","))
        secret = secret and not value.startswith(("process.env", "os.environ"))
    else:
        is_header = operator == ":" and name.lower().startswith("x-") and kind == names.LIKELY
        secret = _is_secret_word(value, kind, operator, variable or is_header, text[end : end + 2])
    if secret and end == at + 300 and (rest := _BARE.match(text, end)):
        end = rest.end()
    if (
        secret
        and kind == names.PASSWORD
        and value.isalpha()
        and (more := _MORE_WORDS.match(text, end, end + 600))
    ):
        # A passphrase, or an app password in groups of four. After `NAME=value`, other words are a command.
        others = more[0].split()
        if not any(map(is_ordinary, others)) and (not tight or {len(value), *map(len, others)} == {4}):
            end = more.end()
    return (at, end) if secret else None


def _is_secret_word(value: str, kind: int, operator: str, variable: bool, after: str) -> bool:
    """Whether an unquoted value is a secret rather than a variable, a type or the start of a sentence."""
    if _MEMBER.match(value) and not is_random(value) and looks.chosen(value) != looks.NUMBERED:
        return False
    if not variable and (_NUMBERED_NAME if kind != names.PASSWORD else _NUMBERED_TYPE).match(value):
        return False
    if kind == names.MAYBE and not variable:
        return _is_generated(value)
    if not is_wordlike(value.lstrip("*&!:@").rstrip("*?")):
        if kind == names.PASSWORD:
            return len(value) >= 4 and (value.isascii() or value[-1].isdigit())
        return len(value) >= 8 and value.isascii() and not (value.isdigit() and len(value) < 12)
    if after[:1] in (",", ")") or after in (" }", " |") or (after[:1] in (";", ":") and operator != "="):
        return False
    last = not (after[:1] == " " and after[1:].isalpha())
    if len(value) < 4 or is_ordinary(value.lower(), last) or (value.isupper() and value.isidentifier()):
        return False
    if "-" not in value and operator in ("=", ":=", "=>") and names.kind_of(value):
        return False  # password = new_password
    if kind == names.PASSWORD or (variable and operator == ":"):
        return True
    return len(value) >= 12 if "-" in value else len(value) >= 24 and value.isalpha() and value.islower()


def _authorization(text: str, at: int) -> Span | None:
    while text[at : at + 1] in ('"', "'", "`", "\\"):
        at += 1
    if scheme := _SCHEME.match(text, at):
        at = scheme.end()
    match = _BARE.match(text, at, at + 20)
    value = match[0].rstrip(",;)]}.") if match else ""
    if len(value) < 4 or is_placeholder(value) or _CODE.match(value) or value.startswith(("AWS4-", "realm=")):
        return None
    if is_wordlike(value) and (not scheme or is_ordinary(value.lower()) or value.isupper()):
        return None
    match = _BARE.match(text, at)
    return (at, at + len(match[0].rstrip(",;)]}."))) if match and not is_placeholder(match[0]) else None


def _cookies(text: str, at: int) -> Spans:
    at += text.startswith("\\", at)
    at += text.startswith(("'", '"'), at)
    while match := _COOKIE.match(text, at):
        if len(match[2]) >= 6 and match[1].lower() not in _COOKIE_ATTRIBUTES and not is_placeholder(match[2]):
            yield match.span(2)
        at = match.end()
