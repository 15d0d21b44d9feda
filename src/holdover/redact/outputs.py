"""Secrets that only the command that printed them gives away: `printenv DB_PASSWORD`, `gh auth token`."""

from __future__ import annotations

from re import Match

from holdover.lazy import pattern
from holdover.redact import looks, names
from holdover.redact.english import is_ordinary
from holdover.redact.values import MARK, is_password_like, is_placeholder, is_random, words

_LINE = pattern(r"""(?m)^([ \t]*"?)(\S+?)(?="?[ \r]*$)""")
_PICKED = pattern(
    r"""(?mi)^((?:[\w./-]{1,200}:)?(?:\d{1,7}[:-])?[ \t]{0,80}"""
    r"""(?:"?(?:value|default)"? {0,20}[:=] |<string>)?["']?)"""
    r"""([^\s"'<]{7,4000}?)(?=(?:["'],?|</string>)?$)"""
)
_RUN = pattern(r"[\w+/-]{6,}(?:=+(?![\w\[=]))?")
_COMMIT = pattern(r"[0-9a-f]{7,40}")
_PUNCTUATION = str.maketrans(dict.fromkeys("\"'`()[]{}<>=:;,/\\|", " "))
_VERBS = words("cat head tail cut jq printenv print get show read access output lookup find decrypt")
_STORES = words("secrets secretsmanager keyvault vault")
_PRINTERS = ("gh auth token", "op read", "op item get", "pass ", "gopass ", "openssl rand", "pwgen")


def prints_secret(program: list[str]) -> bool:
    """Whether this program, with its arguments, names a secret and asks to see it."""
    line = " ".join(program)
    if line.startswith(_PRINTERS):
        return True
    if "echo " in line or "printf " in line:
        variables = (_names(rest.removeprefix("env:"))[:1] for rest in line.split("$")[1:])
        return any(_is_secret(name) for first in variables for name in first)
    asks = any(not _VERBS.isdisjoint(name.lower().split("-")) for name in _names(line))
    return asks and any(_is_secret(name) for word in program if not _is_source(word) for name in _names(word))


def _names(text: str) -> list[str]:
    return text.translate(_PUNCTUATION).split()


def _is_source(word: str) -> bool:
    """Whether this is a file with more in it than a secret, such as `secrets/index.ts`."""
    stem, _, ending = word.rpartition("/")[2].rpartition(".")
    return bool(stem) and ending.isalpha() and len(ending) <= 4 and ending not in ("key", "txt", "pass")


def _is_secret(name: str) -> bool:
    if name in _STORES or (name.isupper() and names.is_secret_variable(name)):
        return True
    return name != "pass" and names.kind_of(name.removesuffix(".txt")) in (names.LIKELY, names.PASSWORD)


def redact_output(output: str, command: str) -> str:
    """What such a command printed, without the values that stand alone on a line and the random ones."""

    def is_new(value: str) -> bool:
        return value not in command and not ("git " in command and _COMMIT.fullmatch(value))

    whole = output.strip()
    if len(whole) >= 6 and whole.replace("-", "").replace("_", "").isalnum():
        says = is_placeholder(whole) or (whole.isalpha() and is_ordinary(whole.lower(), last=True))
        return MARK if is_new(whole) and not says else output
    output = _LINE.sub(lambda m: m[1] + MARK if is_password_like(m[2]) and is_new(m[2]) else m[0], output)
    return _RUN.sub(lambda m: MARK if _is_generated(m[0]) and is_new(m[0]) else m[0], output)


def picks_secret(program: list[str]) -> bool:
    """Whether this `grep`, `sed` or `awk` looks for a secret by name, or in a file that holds one."""
    return any(
        _is_secret(name.strip("^$*.+?"))
        for word in program[1:]
        if not _is_source(word)
        for name in _names(word)
    )


def redact_picked(output: str, command: str) -> str:
    """What it printed, without the values that have lost their name. Most lines are code, and stay."""

    def replace(line: Match[str]) -> str:
        value = line[2]
        look = looks.chosen(value) or looks.generated(value)
        is_commit = "git " in command and _COMMIT.fullmatch(value)
        return line[1] + MARK if look and not is_commit and value not in command else line[0]

    return _PICKED.sub(replace, output)


def _is_generated(run: str) -> bool:
    if run.islower() or run.isupper():
        return len(run) >= 24 and run.isalnum() and is_random(run)
    return run.endswith("=") or (len(run) >= 12 and is_random(run) and is_password_like(run))
