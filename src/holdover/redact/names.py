"""What a name such as `DB_PASS`, `apiKey` or `--token-file` says about its value."""

from __future__ import annotations

from functools import lru_cache

from holdover.redact.values import pieces, words

HARMLESS = 0
MAYBE = 1  # secret if the value looks random
LIKELY = 2  # secret in an env file, elsewhere unless the value is words
PASSWORD = 3  # secret even if the value is a word
AUTHORIZATION = 4
COOKIE = 5

_SUFFIXES = words(
    """prod production dev development staging stage test live local old new value val base b hex raw plain
    plaintext text str string data v confirm confirmation primary secondary backup encoded"""
)
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "pword", "storepass", "keypass")
_SHORT_PASSWORDS = words("pass pwd pw pgpass dbpass sshpass requirepass masterauth psk rootpw bindpw")
_SECRETS = ("secret", "token", "apikey", "secretkey", "accesskey", "privatekey", "authkey", "credential")
_WEAK = words("key keys auth dsn salt secrets tokens credentials creds cred")
_SECRET_KEYS = words(
    """api secret access private signing encryption encrypt master license licence account auth app client
    shared subscription service admin session hmac jwt deploy consumer application functions preshared"""
)
_OTHER_KEYS = words(
    """public pub primary foreign sort partition cache idempotency storage hot row hash range object map
    routing lookup group dedupe dedup unique index translation host query publishable site project issue
    recv input sharding shard field column tag gpg kms websocket socket"""
)
_OTHER_TOKENS = words(
    """page next continuation cancel cancellation sync eos bos pad unk sep cls mask max per color design
    public publishable idempotency pagination paging cursor resume change delta skip lock fencing
    concurrency"""
)
ROUNDS = words("first second third last final next single multi render compiler")  # "second pass"
_OTHER_PASSES = ROUNDS | words("tests test must should all one two")
# Whose "pass" is a password even in a sentence.
OWNERS = words("db user admin root auth wifi smtp mail ftp ssh sudo become store mysql redis default")
# Kubernetes and its charts name a Secret by what it holds.
_REFERENCES = words("existing pull tls ssl ca cert password credentials")
_FLAGS = words("has is no use show hide allow require requires need needs enable ask skip forgot")
ABOUT = words(
    """id ids url uri urls file files path dir name names type types count length len size limit hash sha
    digest fingerprint prefix field header endpoint arn ref env var version at time ttl expiry expires usage
    uuid commit algorithm alg method mode provider source regex pattern policy label domain user username
    timeout error message chars charset alphabet hint placeholder selector rules min max rounds days attempts
    required enabled encoder route page title"""
)


@lru_cache(maxsize=2048)
def kind_of(name: str) -> int:
    parts = pieces(name)
    while len(parts) > 1 and (parts[-1] in _SUFFIXES or parts[-1].isdigit()):
        parts.pop()
    if not parts or (parts[0] in _FLAGS and len(parts) > 1):
        return HARMLESS
    last, before = parts[-1], parts[-2] if len(parts) > 1 else ""
    refers = "existing" in parts or (last == "secret" and before in _REFERENCES)
    if refers and "secret" in parts and not name.isupper():
        return MAYBE
    if is_public(last, before) or ends_public(parts):
        return HARMLESS
    if last == "authorization":
        return AUTHORIZATION
    if last in ("cookie", "cookies"):
        return COOKIE
    if last.endswith(_PASSWORDS):
        return HARMLESS if last == "nopasswd" else PASSWORD
    if last in _SHORT_PASSWORDS:
        # Alone, PASS is a test's verdict and PWD a folder.
        return HARMLESS if before in _OTHER_PASSES or name in ("PASS", "Pass") else PASSWORD
    if last == "key":
        return LIKELY if before in _SECRET_KEYS else MAYBE
    if last.endswith(_SECRETS):
        return LIKELY
    if last in ABOUT:
        return HARMLESS
    if last in _WEAK or any(part.endswith(_SECRETS) or part == "key" for part in parts):
        return MAYBE
    return (
        LIKELY if name.isupper() and any(part in _PASSWORDS or part == "pass" for part in parts) else HARMLESS
    )


def is_public(noun: str, before: str) -> bool:
    """Whether the word before "key" or "token" makes it another kind: a cache key, a page token."""
    return before in (_OTHER_KEYS if noun in ("key", "keys") else _OTHER_TOKENS if noun == "token" else ())


def ends_public(parts: list[str]) -> bool:
    """Whether a word further back makes a key or a token another kind: `publicKeyToken`."""
    if parts[-3:] in (["public", "key", "token"], ["client", "request", "token"]):
        return True
    return parts[-1] == "key" and "public" in parts and parts[-2] not in _SECRET_KEYS


def is_secret_variable(name: str) -> bool:
    """Whether an environment variable holds a secret whatever its value looks like."""
    return kind_of(name) >= LIKELY or name.endswith(("_KEY", "_SALT", "_CREDENTIALS", "_CREDS"))
