"""Taking a command line apart, roughly. Nothing is ever run."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from holdover.agents.values import absolute
from holdover.lazy import pattern

_HEREDOC = pattern(r"(?s)<<-?[ \t]*(['\"]?)(\w+)\1([^\n]*)(\n.*?(?:\n[ \t]*\2[ \t]*(?=\n|\Z)|\Z))?")
_HERE_STRING = pattern(r"""(?s)(?<=[ =(])@(['"])\r?\n(.*?)(\n\1@|\Z)""")  # PowerShell's heredoc
_GIT_BASH_DRIVE = pattern(r"/([a-zA-Z])(?:/|$)")
_TOKEN = pattern(
    r"""(?sx)(?P<comment>\#[^\n]*)
    |(?P<redirect>(?:\d|&)?(?:>>?|<+)(?:&[\d-])?)
    |(?P<operator>&&|\|\||\|&?|[;&\n()])
    |(?P<word>(?:[^\s;&|()<>'"\\$`]+|\$\([^()]*(?:\([^()]*\)[^()]*)*\)|\$|\\.|(?<=\w)&(?=\w)
        |'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"|`[^`]*`)+)"""
)
_ASSIGNMENT = pattern(r"[A-Za-z_]\w*=")
_KEYWORDS = frozenset(
    ["do", "then", "else", "if", "!", "{", "time", "sudo", "env", "nohup", "exec", "command", "nice"]
)
_LAUNCHERS = frozenset(["npx", "bunx", "uvx", "pnpx", "timeout", "xvfb-run", "dotenv", "cross-env", "setsid"])
_RUNNERS = frozenset(
    [
        *("uv run", "poetry run", "pipenv run", "pdm run"),
        *("bundle exec", "pnpm exec", "pnpm dlx", "npm exec", "mise exec"),
    ]
)
_VALUED_OPTIONS = frozenset(
    ["--with", "--python", "--project", "--group", "--extra", "--from", "--directory"]
)
_NOT_IN_A_NAME = frozenset("$*?{}`|\\,^ \n")
_PRINTERS = frozenset(["cat", "sed", "nl", "head", "tail", "bat", "less"])
# Commands that only look, tidy or wait: never "the work".
_INCIDENTAL = _PRINTERS | frozenset(
    """ls cd pwd echo printf grep egrep rg ag find fd tree wc which type file stat du df diff sort uniq cut tr
    awk jq xargs sleep true false test [ [[ export source . date whoami uname ps lsof mkdir touch chmod cp mv
    rm rmdir ln tee for while done fi } set unset read basename dirname realpath readlink kill pkill pgrep
    open code clear exit wait pushd popd holdover
    Get-ChildItem Get-Content Get-Command Get-Item Select-String Select-Object Test-Path Write-Host
    Write-Output Set-Location Push-Location Pop-Location Start-Sleep New-Item Remove-Item Copy-Item
    Move-Item""".split()  # noqa: SIM905
)


class Simple:
    """One program with its arguments. `text` is as typed, without redirections."""

    __slots__ = ("after", "before", "depth", "is_incidental", "program", "text", "words", "writes")

    def __init__(self, raw: list[str], writes: list[str], before: str, after: str, depth: int = 0) -> None:
        self.text = " ".join(raw)
        self.words = _unwrap([unquote(word) for word in raw])
        self.program = program = self.words[0] if self.words else ""
        self.is_incidental = (
            not program
            or (program in _INCIDENTAL and not _is_test_script(program, raw))
            or before == "|"
            or program[0] == "-"
            or " " in program  # in PowerShell, a string that is printed
            or self.words[1:2] == ["="]  # and an assignment
        )
        self.depth = depth  # of the brackets round it
        self.writes = writes
        self.before = before  # the operators on either side
        self.after = after

    def git(self) -> list[str]:
        """The git subcommand and its arguments, if this is git."""
        words, at = self.words if self.program == "git" else [], 1
        while at < len(words) and words[at].startswith("-"):
            at += 2 if words[at] in ("-C", "-c") else 1
        return words[at:]

    def jj(self) -> list[str]:
        """`jj commit` and `jj git push`, as the git subcommands that do the same."""
        match self.words:
            case ["jj", "commit" | "ci", *arguments]:
                return ["commit", *arguments]
            case ["jj", "git", "push", *arguments]:
                return ["push", *arguments]
        return []


@lru_cache(maxsize=256)
def split(command: str) -> tuple[Simple, ...]:
    if "<<" in command:
        command = _HEREDOC.sub(lambda found: found[3] if found[4] else found[0], command)
    if "@" in command:
        command = _HERE_STRING.sub(lambda found: "''" if found[3] else found[0], command)
    found: list[Simple] = []
    raw: list[str] = []
    writes: list[str] = []
    before = redirect = ""
    depth = 0
    for token in _TOKEN.finditer(command.replace("\\\n", " ") + "\n"):
        kind, text = token.lastgroup, token[0]
        if kind == "word":
            if not redirect:
                raw.append(text)
            elif redirect in (">", ">>"):
                writes.append(unquote(text))
            redirect = ""
        elif kind == "redirect":
            redirect = "" if "&" in text[1:] else text
        elif kind == "operator":
            operator = text[:1] if text == "|&" else text
            if raw:
                found.append(Simple(raw, writes, before, operator, depth))
                raw, writes, before = [], [], operator
            elif before == ")":  # what follows the brackets follows the last command in them
                found[-1].after = before = operator
            depth = max(0, depth + (text == "(") - (text == ")"))
    return tuple(found)


def _is_test_script(program: str, raw: list[str]) -> bool:
    """`script/test` is not the shell's `test`."""
    return program == "test" and raw[0].endswith("/test") and not raw[0].startswith(("/usr/", "/bin/"))


def located(parts: Iterable[Simple], cwd: str | None) -> list[tuple[Simple, str | None]]:
    """Each part of a command that starts in `cwd`, with the folder that it runs in."""
    found = []
    outer: list[str | None] = []  # the folder outside each open bracket
    pushed: list[str | None] = []
    for part in parts:
        while len(outer) < part.depth:
            outer.append(cwd)
        while len(outer) > part.depth:
            cwd = outer.pop()
        if part.program in ("cd", "Set-Location", "pushd", "Push-Location") and len(part.words) == 2:
            if part.program in ("pushd", "Push-Location"):
                pushed.append(cwd)
            cwd = _folder(part.words[1], cwd)
        elif pushed and part.program in ("popd", "Pop-Location"):
            cwd = pushed.pop()
        found.append((part, cwd))
    return found


def _folder(name: str, cwd: str | None) -> str:
    if cwd and cwd[1:2] == ":" and (drive := _GIT_BASH_DRIVE.match(name)):
        name = f"{drive[1].upper()}:/{name[3:]}"
    return absolute(name, cwd)


def documents(command: str) -> list[tuple[str, str]]:
    """Of each heredoc, the words that lead up to it and its first line."""
    found = [(each, each[3], each[4]) for each in _HEREDOC.finditer(command) if each[4]]
    found += [(each, "", each[2]) for each in _HERE_STRING.finditer(command) if each[3]]
    lines = []
    for each, rest, body in found:
        opening = command[max(0, each.start() - 200) : each.start()].rpartition("\n")[2]
        lines.append((opening + rest, body.strip().partition("\n")[0].strip()))
    return lines


def unquote(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def _unwrap(words: list[str]) -> list[str]:
    """The words from the program on, past assignments and whatever only launches it."""
    at = 0
    while at < len(words):
        name, following = words[at].rpartition("/")[2], words[at + 1 : at + 2]
        if name in _KEYWORDS or ("=" in words[at] and _ASSIGNMENT.match(words[at])):
            at += 1
        elif name.startswith("python") and following == ["-m"]:
            at += 2
        elif name in _LAUNCHERS or " ".join([name, *following]) in _RUNNERS:
            at += 1 if name in _LAUNCHERS else 2
            while at < len(words) and (words[at].startswith("-") or words[at][:1].isdigit()):
                at += 2 if words[at] in _VALUED_OPTIONS else 1
        elif name.endswith((".exe", ".cmd")):
            return [name.rpartition("\\")[2][:-4], *words[at + 1 :]]
        else:
            return [name, *words[at + 1 :]]
    return []


def programs(command: str) -> list[list[str]]:
    return [part.words for part in split(command) if part.words]


def outline(command: str) -> str:
    """A command in one line of at most about 120 characters."""
    parts = [part for part in split(command) if not part.is_incidental] or list(split(command))
    if (len(command) <= 120 and "\n" not in command.strip()) or not parts:
        return " ".join(command.split())[:120]
    texts = [" ".join(part.text.split()).replace('"$(cat )"', "…") for part in parts[:3]]
    most = 120 // len(texts)
    return " && ".join(text if len(text) <= most else text[:most].rpartition(" ")[0] + " …" for text in texts)


def prints_files(command: str) -> bool:
    parts = [part for part in split(command) if part.program != "cd" and part.before != "|"]
    return bool(parts) and all(files_printed(part) and not part.text.endswith(".log") for part in parts)


def files_printed(part: Simple) -> list[str]:
    if part.program not in _PRINTERS or part.writes or files_changed(part):
        return []
    return [word for word in part.words[1:] if _is_file_name(word)]


def files_changed(part: Simple) -> list[str]:
    """The files that a command plainly writes by hand, as an editor would."""
    if part.program in ("cat", "echo", "printf"):
        names = part.writes
    elif part.program == "sed" and any(word.startswith(("-i", "--in-place")) for word in part.words):
        names = [word for word in part.words[1:] if word and not word.startswith(("-", "."))][1:]
    else:
        return []
    return [name for name in names if _is_file_name(name) and not name.startswith("/dev/")]


def expand(word: str, paths: Iterable[str]) -> list[str]:
    """What braces and wildcards in an absolute path stand for, among `paths` and their folders.

    A lone `*` in the last name is left as it is.
    """
    head, _, rest = word.partition("{")
    choices, closed, tail = rest.partition("}")
    words = [head + choice + tail for choice in choices.split(",")] if closed and "," in choices else [word]
    if "?" not in word and "*" not in word.rpartition("/")[0] and word.count("*") < 2:
        return words
    wanted, known = [each.split("/") for each in words], [path.split("/") for path in paths]
    found = (
        "/".join(steps[: len(glob)])
        for glob in wanted
        for steps in known
        if len(steps) >= len(glob) and all(map(_fits, steps, glob))
    )
    return [*words, *dict.fromkeys(found)]


def _fits(name: str, glob: str) -> bool:
    if name == glob or not ("*" in glob or "?" in glob):
        return name == glob
    return fnmatchcase(name, glob)


def _is_file_name(word: str) -> bool:
    name = word.rpartition("/")[2]
    plain = _NOT_IN_A_NAME.isdisjoint(word) and not word.startswith(("-", "~", "s/"))
    return plain and ("." in name or name[:1].isupper()) and name not in (".", "..")
