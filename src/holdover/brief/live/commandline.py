"""Recognising a shell command among running processes. The command is only ever read."""

from __future__ import annotations

import os
import shlex

# These run the rest of the line, and may leave no process of their own.
WRAPPERS = ("nohup", "exec", "env", "setsid", "time", "command", "sudo", "nice", "stdbuf")
# These prepare for, or wait on, the command that matters.
ASIDES = ("cd", "source", ".", "export", "echo", "disown", "wait", "true")
# These hand the work to a daemon and exit.
MANAGERS = ("systemctl", "service", "launchctl", "brew", "pm2", "supervisorctl", "tmux", "screen", "pg_ctl")
INTERPRETERS = ("sh", "bash", "dash", "zsh", "python", "pypy", "node", "bun", "deno", "ruby", "perl", "php")
DETACHING = ("-d", "-D", "--detach", "--daemon", "--daemonize")


class Pattern:
    """`reliable` is false if the command could be at work with no process that looks like it."""

    def __init__(self, command: str) -> None:
        self.words = " ".join(_main_words(command)).split()
        self.reliable = bool(self.words) and not (
            os.path.basename(self.words[0]) in MANAGERS
            or any(word in DETACHING or set(word) & set("$`*~") for word in self.words)
        )

    def matches(self, arguments: list[str]) -> bool:
        if not self.words:
            return False
        # Some programs rewrite their command line as one string, and a script follows its interpreter.
        words = " ".join(arguments).split()
        start = len(words) - len(self.words)
        if (
            start < 0
            or words[start + 1 :] != self.words[1:]
            or _program(words[start]) != _program(self.words[0])
        ):
            return False
        return start == 0 or _program(words[0]) in INTERPRETERS


def _program(path: str) -> str:
    """`python` for /usr/bin/python3.12, and `npm` for npm-cli.js."""
    name = os.path.basename(path).lower()
    for suffix in (".exe", ".cmd", ".js", ".cjs", ".mjs", "-cli"):
        name = name.removesuffix(suffix)
    return name.rstrip("0123456789.")


def _main_words(command: str) -> list[str]:
    """The simple command that was sent to the background, or else the last one; the head of a pipeline."""
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    try:
        tokens = [*lexer, ";"]
    except ValueError:
        return []
    main: list[str] = []
    words: list[str] = []
    closed = False
    for token in tokens:
        operator = token.strip("()\n") if not token.strip("();<>|&\n") else None
        if operator is None:
            preamble = not words and (token in WRAPPERS or "=" in token or token.startswith("-"))
            if not closed and not preamble:
                words.append(token)
        elif operator in ("|", "|&") or "<" in operator or ">" in operator:
            if not closed and ">" in operator and words[-1:] in (["1"], ["2"]):
                words.pop()
            closed = True
        else:
            if words and words[0] not in ASIDES:
                main = words
            if operator == "&":
                break
            words, closed = [], False
    return main
