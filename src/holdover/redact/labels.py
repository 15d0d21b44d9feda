"""What the words before a value call it. The nearest word that says anything decides."""

from __future__ import annotations

from functools import lru_cache

from holdover.lazy import pattern
from holdover.redact import names
from holdover.redact.values import pieces, words

NOTHING = 0
OTHER = 1  # an id, a hash, a public key
ACCESS = 2  # the talk is of logging in or of encryption
KEY = 3  # "key" alone, which mostly is no secret
SECRET = 4
PASSWORD = 5

_REACH = 300  # characters
_MOST_WORDS = 20
_OTHER = words(
    """id ids uuid guid hash hashed sha md checksum digest fingerprint thumbprint integrity etag commit
    commits revision rev branch merged trace request span nonce kid serial version public pub publishable
    address named called sid container pod certificate cert redacted"""
)
_EXCEPTIONS = {("password", "hash"): ACCESS, ("bcrypt", "hash"): ACCESS, ("secret", "id"): SECRET}
_ACCESS = words(
    """auth authenticate authenticated authentication authorization authorize login logon signin sign signing
    encrypt encrypted encryption decrypt crypt bcrypt cipher fernet aes jwt hmac unseal unlock api apis"""
)
_SECRETS = words("secrets tokens credentials creds cred bearer pat pepper appid totp")
# Words that only say "here it comes", so that the name further back still counts.
_NEUTRAL = words("value values val default string str data text with new old one it current content key")
_TRANSLATIONS = (
    (
        pattern(
            r"mot de passe|contrase|clave (?:de|es)|senha|wachtwoord|kennwort|hasło|heslo|lösenord|passord"
            r"|adgangskode|salasana|şifre|parola|jelszó|mật khẩu|kata sandi"
            r"|парол|密[码碼]|口令|パスワード|비밀번호"
        ),
        " password is ",
    ),
    (
        pattern(
            r"schlüssel|clé |jeton|chave |chiave|klucz"
            r"|токен|ключ|секрет|[密秘][钥鑰]|令牌|トークン|キー|토큰"
        ),
        " token is ",
    ),
)
_FIELD = pattern(
    r"""(?:>=|[:=])[ \t]{0,40}(?:\d{1,3} |\]\d{0,4}\[)?([\]"'\\]{0,4})([\w.-]{1,80})(.{0,2})"""
)  # reversed
_LINE_PREFIX = pattern(r"(?:[\w./-]{1,100}?[:-](?=\d))?[ ]{0,6}\d{1,7}[:→\t-]|\+")  # grep's, cat's, diff's
_STORES_SECRET = pattern(r"secrets? (?:set|put|create) |kv put ")
_DECORATION = " \t\r\"'`\\*"


class Label:
    """`between` are the words from the deciding one to the value; a `field` is the value's own name."""

    def __init__(self, says: int, between: list[str], field: bool = False) -> None:
        self.says = says
        self.between = between
        self.field = field


def lines_before(text: str, at: int) -> list[str]:
    """The last lines before `at`, also inside a JSON string. The last is the start of the line itself."""
    before = text[max(0, at - _REACH) : at]
    return before.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"').split("\n")


def of(lines: list[str]) -> Label:
    """The label of the value that follows these lines."""
    own = lines[-1]
    if name := field_name(own):
        parts = pieces(name)
        label = in_words(name)
        if (label.between and label.between[-1] in names.ABOUT) or "checksum/" in own:
            return Label(OTHER, [])
        if not label.says and _STORES_SECRET.search(own):
            return Label(SECRET, [], field=True)
        if not label.says and (wider := in_words(own)).says == PASSWORD and len(wider.between) == 1:
            return wider  # PASSWORD elastic = …
        if label.says or not _NEUTRAL.issuperset(parts):
            return Label(label.says, label.between, field=True)
    label = in_words(own)
    if label.says or not _NEUTRAL.issuperset(pieces(_without_prefix(own))):
        return label
    # The value opens its line, so the line above introduces it.
    above = [line for line in lines[:-1] if line.strip(_DECORATION) and not line.lstrip().startswith("```")]
    return in_words(f"{above[-1]} {own}") if above else label


def of_block(lines: list[str]) -> int:
    """What the heading says under which the last line is indented: `secrets:`, `"api_keys": {`."""
    *above, own = map(_without_prefix, lines)
    depth = len(own) - len(own.lstrip())
    for line in reversed(above):
        if line.strip() and len(line) - len(line.lstrip()) < depth:
            name = line.strip(" \t\r\"'\\:={[")
            if name in ("data", "stringData") and "kind: Secret" in above:
                return SECRET
            return in_words(name).says if name.replace("-", "_").isidentifier() else NOTHING
    return NOTHING


def field_name(own: str) -> str:
    """The name that the end of this line assigns to. A colon in a sentence assigns nothing."""
    head = own.rstrip(_DECORATION)
    match = _FIELD.match(head[::-1])
    if not match:
        return ""
    name = match[2][::-1]
    if name.isdigit():
        return ""  # a line's number
    in_sentence = name.isalpha() and match[3][:1] == " " and match[3][1:].isalpha()
    return "" if head[-1] == ":" and in_sentence and not match[1] else name


def in_words(text: str) -> Label:
    text = without_folders(text.replace("<key>", " ").replace("</key>", " "))  # a property list's markup
    for foreign, english in _TRANSLATIONS:
        if foreign.search(text.lower()):
            text = foreign.sub(english, text.lower())
    found = pieces(text)[-_MOST_WORDS:]
    vague = None
    for at in reversed(range(len(found))):
        says = of_word(found[at], found[at - 1] if at else "")
        if says == KEY and "public" in found[max(0, at - 4) : at]:
            says = OTHER
        if says == SECRET and names.ends_public(found[max(0, at - 2) : at + 1]):
            says = OTHER
        if says == ACCESS:  # "the key for the shipping API"
            vague = vague or Label(says, found[at + 1 :])
        elif says:
            return vague if vague and says == OTHER else Label(says, found[at + 1 :])
    return vague or Label(NOTHING, found)


def is_translation(text: str) -> bool:
    """Whether this is only "password" in another language, as in a file of translations."""
    return (
        text.replace(" ", "").isalpha() and len(text) <= 15 and bool(_TRANSLATIONS[0][0].match(text.lower()))
    )


def without_folders(text: str) -> str:
    """A file's name can say what it holds. `/Users/dana/auth-service/` says nothing."""
    if "/" not in text:
        return text
    return " ".join(word.rpartition("/")[2] if word.count("/") > 1 else word for word in text.split(" "))


@lru_cache(maxsize=4096)
def of_word(word: str, before: str) -> int:
    if word in _OTHER:
        return _EXCEPTIONS.get((before, word), OTHER)
    if word in _ACCESS or (word == "in" and before in ("log", "logged", "sign")):
        return ACCESS
    if word in _SECRETS:
        return SECRET
    if word == "pass" and before not in names.OWNERS:
        return NOTHING  # mostly the verb
    word = word.removesuffix("s") if word in ("keys", "passwords") else word
    kind = names.kind_of(word)
    if kind == names.PASSWORD:
        return PASSWORD
    if word != "key" and kind != names.LIKELY:
        return NOTHING
    if names.is_public(word, before):
        return OTHER
    return KEY if word == "key" and names.kind_of(f"{before}_key") != names.LIKELY else SECRET


def _without_prefix(line: str) -> str:
    match = _LINE_PREFIX.match(line)
    return line[match.end() :] if match else line
