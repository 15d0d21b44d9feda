"""What each part of a command line is for. Only `act` does something that an agent would need to be told."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from holdover.digest import runs, shell
from holdover.digest.scratch import is_temporary

Role = Literal["look", "check", "routine", "upkeep", "act"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LOOKS = _words(
    """list ls view get status show logs log describe diff ps version help info inspect search which whoami
    doc env checks watch top current history outdated tree why explain query ping plan validate is-active
    check count where"""
)
_LOOKERS = _words(
    """man ss netstat dig nslookup ping nc top free id hostname printenv journalctl dmesg yq xxd od hexdump
    strings nproc sw_vers nvidia-smi ldd otool pg_isready md5sum shasum sha256sum cmp comm seq base64"""
)
_GIT_ROUTINE = _words(
    "add commit push pull fetch checkout switch stash merge rebase restore reset rm mv init cherry-pick apply"
)
_GIT_ACTS = _words("tag submodule lfs subtree filter-repo bisect gc clone config")
_TRYING = _words("python python3 node ruby perl php deno tsx ts-node bash sh zsh java swift osascript")
_FORMATTING = _words("fmt format gofmt goimports prettier black isort rustfmt tidy fix")
_UPKEEP = _words("rm kill pkill killall chmod chown ln cp mv mkdir export unset source")
_INSTALLERS = _words(
    "npm pnpm yarn bun pip pip3 uv poetry go cargo bundle gem composer brew apt apt-get mise"
)
_INSTALLING = _words("install i ci add remove uninstall sync update upgrade lock get mod")
_SERVING = _words("dev start serve preview runserver")
_FORGE_CHORES = _words("pr mr issue project label")
_REQUESTS = _words("curl wget http")
_PLAIN = re.compile(r"[A-Za-z][A-Za-z_:-]{0,30}")
_SCRIPT = re.compile(r"(?:^|/)(?:(?:scripts?|bin|tools)/[\w.-]+|manage\.py|artisan|[\w-]+\.sh)$")
_SENDING = re.compile(
    r"-[dFT]|--(?:data\S*|json|form|field|raw-field|input|upload-file)|(?:-X)?(?:POST|PUT|PATCH|DELETE)"
)
_GRAPHQL = re.compile(r"(?s)query=\W*(mutation\b)?[^{]*\{\s*(?:\w+:\s*)?(\w{1,60})")


@dataclass
class Operation:
    """`verb` is a program with its subcommands, without the values of one occasion."""

    verb: str
    role: Role


def operations(command: str) -> list[Operation]:
    return [found for part in shell.split(command) if (found := _operation(part))]


def _operation(part: shell.Simple) -> Operation | None:
    words, program = part.words, part.program
    if program in runs.PREFIXES and words[1:] and not words[1].startswith("-"):
        words, program = words[1:], words[1]
    if words[1:2] == ["exec"] and "--" in words[2:-1] and program in _INSTALLERS:
        words = words[words.index("--") + 1 :]
        program = words[0]
    if program in _UPKEEP and part.before != "|":
        scratch = all(word.startswith("-") or is_temporary(word) for word in words[1:])
        return None if scratch else Operation(program, "upkeep")
    if program in ("lsof", "ps", "pgrep"):
        return Operation(program, "look")
    if part.is_incidental or not re.fullmatch(r"(?=.*[A-Za-z])\w[\w.+-]{0,59}", program):
        return None
    if program == "git":
        return _git(part.git())
    if program in _REQUESTS or words[1:2] == ["api"]:
        return _request(words)
    if program in _TRYING:
        script = next((word for word in words[1:] if not word.startswith("-")), "")
        if is_temporary(script) or not _SCRIPT.search(script):
            return Operation(" ".join([program, *re.findall(r"^[\w./-]+$", script)]), "routine")
        words = [script.rpartition("/")[2], *words[words.index(script) + 1 :]]
    names = [words[0], *_subcommands(words[1:])]
    return Operation(" ".join(names), _role(part, names))


def _subcommands(arguments: list[str]) -> list[str]:
    """The first two plain words, leaving out the options before them and their values."""
    found: list[str] = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        if _PLAIN.fullmatch(word) and not (before.startswith("-") and "=" not in before):
            found.append(word)
        elif found:
            break
    return found[: 3 if found[:1] == ["run"] else 2]


def _role(part: shell.Simple, names: list[str]) -> Role:
    said = {piece for name in names[1:] for piece in (name, *name.split(":"))}
    if is_temporary(part.text) or {"--help", "-h", "--version"} & set(part.words):
        return "look"
    if any(word.startswith("--dry-run") for word in part.words):
        return "look"
    if check := runs.classify(part):
        return "act" if check.kind == "deploy" else "check"
    if names[0] in _INSTALLERS and _INSTALLING & set(names[1:3]):
        return "upkeep"
    if (
        names[0] in _LOOKERS
        or said & _LOOKS
        or re.search(r"(?i)[\"']\s*(select\b|\\d)|\s\.(schema|tables)\b", part.text)
    ):
        return "look"
    trying = names[0] in ("go", "cargo", "dotnet") and names[1:2] == ["run"]
    trying |= bool(re.match(r"\./(?!gradlew|mvnw|configure)[\w-]+(?:\s|$)", part.text))  # what was just built
    if trying or _FORMATTING & {names[0], *said} or said & _SERVING:
        return "routine"
    if names[0] in ("gh", "glab") and _FORGE_CHORES & set(names[1:2]):
        return "routine"
    return "act"


def _git(words: list[str]) -> Operation | None:
    if not words:
        return None
    name = words[0]
    values = [word for word in words[1:] if not word.startswith("-")]
    reading = not values or bool(_LOOKS & set(values[:1])) or (name == "config" and len(values) < 2)
    acting = name in _GIT_ACTS and not reading and not {"-l", "--list"} & set(words)
    return Operation(f"git {name}", "act" if acting else "routine" if name in _GIT_ROUTINE else "look")


def _request(words: list[str]) -> Operation:
    """A call to a web API is known by the last name in its path, or by its first GraphQL field."""
    client = " ".join(words[: 1 + (words[1:2] == ["api"])])
    if field := _GRAPHQL.search(" ".join(words)):
        return Operation(f"{client} {field[2]}", "act" if field[1] else "look")
    path = next((word for word in words[1:] if re.fullmatch(r"[^\s=]*/\S*", word)), "").partition("?")[0]
    names = [name for name in path.split("/")[1:] if _PLAIN.fullmatch(name)]
    sends = any(map(_SENDING.fullmatch, words)) or (client.endswith("api") and "-f" in words)
    local = re.search(r"\b(localhost|127\.0\.0\.1)\b", path)
    return Operation(" ".join([client, *names[-1:]]), "look" if not sends else "routine" if local else "act")
