"""Passwords that only the program gives away: `mysql -pX`, `curl -u a:b`, `echo X | sudo -S`, SQL."""

from __future__ import annotations

from collections.abc import Iterator
from re import Match

from holdover.lazy import pattern
from holdover.redact.values import Span, Spans, is_password_like, is_path, is_placeholder, quoted

_FLAG = pattern(
    r" (-pass(?:in|out)?\b|-[pPuUawbkSN]|-[sSLfkv]{1,4}u|--(?:(?:proxy-)?user|cookie|body|value)\b)([ =]?)"
)
_ARGUMENT = pattern(r"""(?:[^\s"'`\\]|\\(?![n"']))+""")
_PIPED = pattern(
    r"""(?:echo|printf) (?:-n |["']?%s["']? )?("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s|]{1,200}) ?\| ?"""
    r"(?:sudo -S|(?:sudo )?(chpasswd)|[^\n|]{0,120}--password-stdin|passwd "
    r"|[\w -]{1,30} secrets? (?:put|set|create|versions add) )"
)
# Each ends where the secret starts.
_POSITIONAL = pattern(
    r"vault login (?:-\S{1,60} ){0,4}(?!\w+=)"
    r"|passwd (?=(?:-\w{1,8} |\d\d? ){0,4}-[a-zA-Z]{0,4}b)(?:-\w{1,8} |\d\d? ){1,6}(?!-\w{1,8} |\d\d? )"
    r"(?:[^\s|>;&]{1,200} ){1,2}(?![|>;&#]|2>)"
    r"|(?:wpa_passphrase|ctl change_password) \S{1,60} "
)
_SETTING = pattern(
    r"""(?i)(?:config(?: set)?|secrets set) (?:--?\w{1,20} ){0,2}"""
    r"""\S{0,200}?(?:password|pass|token|secret|api[_-]?key|_auth)\\?["']? """
)
_SQL = pattern(r"identified (?:with \w{1,40} )?by '([^'\n]{1,200})'")
_MYSQL = ("mysql", "mariadb", "7z ", "7za ", "rar ")
# The programs for which each flag takes a password.
_PROGRAMS = {
    "-p": ("sshpass", "docker login", "podman login", "registry login", "az login", "oc login", "mongo"),
    "-P": ("sqlcmd", "bcp ", "zip ", "ipmitool", "mosquitto_"),
    "-a": ("redis-cli", "valkey-cli", "http "),
    "-w": ("ldapsearch", "ldapadd", "ldapmodify", "ldapwhoami", "add-generic-password"),
    "-k": ("openssl enc",),
    "-N": ("ssh-keygen",),
    "-b": ("gh secret set",),
    "--body": ("gh secret set",),
    "--value": ("secret", "password", "token", "SECRET", "PASSWORD", "TOKEN", "_KEY", "SecureString"),
}
# The flags that take a name and a secret in one word: for each program, what stands between the two.
_USERS = {"curl ": ":", "smbclient ": "%", "lftp ": ","}
# A later program on the line owns the flag: `sshpass -p x ssh -p 22`, `docker run --name mongo -p 1:1`.
_OWNERS = (
    "ssh ",
    "scp ",
    "mkdir ",
    "docker run",
    "podman run",
    "compose ",
    "cp ",
    "ps ",
    "grep ",
    "find ",
    "git ",
    "gh pr ",
    "gh issue ",
)


def find(text: str) -> Spans:
    done = 0
    for match in _FLAG.finditer(text):
        flag, at = match[1], match.end()
        if at < done:
            continue
        if flag == "-S":
            yield from _piped(text, max(0, at - 250), at)
            continue
        command = _command_before(text, match.start() + 1)
        pair = _separator(flag, command)
        if flag.startswith("-pass"):
            at += 5
            wanted = text.startswith("pass:", at - 5)
        elif pair or (flag == "-p" and not match[2] and _runs(command, _MYSQL)):
            wanted = True
        else:
            wanted = _runs(command, _PROGRAMS.get(flag, ()))
        if not wanted or not (span := _argument(text, at)):
            continue
        start, done = span
        if pair:
            separator = text.find(pair, start, done)
            if separator < 0:
                continue
            if separator == done - 1 and done - start > 16:
                done = separator  # an API key in the user's place
            else:
                start = separator + 1
        value = text[start:done]
        if flag == "--value" and not is_password_like(value):
            continue
        if not is_placeholder(value) and not is_path(value) and not _is_ports(value):
            yield start, done


def _separator(flag: str, command: str) -> str:
    if flag in ("-b", "--cookie"):
        return "=" if "curl " in command else ""
    if flag.endswith(("U", "u", "user")):
        return next((separator for program, separator in _USERS.items() if program in command), "")
    return ""


def _is_ports(value: str) -> bool:
    return ":" in value and not value.strip("0123456789.:")


def _command_before(text: str, at: int) -> str:
    command = text[max(0, at - 400) : at].replace("\\\n", " ")
    for separator in ("\n", " && ", " | "):
        command = command.rpartition(separator)[2]
    return command


def _runs(command: str, programs: tuple[str, ...]) -> bool:
    at = max(map(command.rfind, programs), default=-1)
    return at >= 0 and not any(f" {owner}" in command[at:] for owner in _OWNERS)


def _argument(text: str, at: int) -> Span | None:
    if span := quoted(text, at):
        return span
    match = _ARGUMENT.match(text, at)
    return match.span() if match and match[0][0] != "-" else None


def find_positional(text: str) -> Spans:
    """`vault login X`, `htpasswd -b file bob X`."""
    return _arguments_after(_POSITIONAL.finditer(text), text)


def find_settings(text: str) -> Spans:
    """`npm config set //host/:_authToken X`."""
    return _arguments_after(_SETTING.finditer(text), text)


def _arguments_after(matches: Iterator[Match[str]], text: str) -> Spans:
    for match in matches:
        window = text[match.end() : match.end() + 4000]
        if (span := _argument(window, 0)) and is_password_like(window[span[0] : span[1]]):
            yield match.end() + span[0], match.end() + span[1]


def find_piped(text: str) -> Spans:
    return _piped(text, 0, len(text))


def _piped(text: str, start: int, end: int) -> Spans:
    for match in _PIPED.finditer(text, start, end):
        first, last = quoted(text, match.start(1)) or match.span(1)
        if match[2]:
            first = text.find(":", first, last) + 1 or first
        if not is_placeholder(text[first:last]):
            yield first, last


def find_sql(low: str) -> Spans:
    for match in _SQL.finditer(low):
        if not is_placeholder(match[1]):
            yield match.span(1)
