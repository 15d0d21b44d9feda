"""Whether the servers and background commands that the session started are still there."""

from __future__ import annotations

import os
import shlex

from holdover.brief.checks.context import CheckContext, clean
from holdover.digest.claims import Service
from holdover.model import Check, Verdict
from holdover.system import ports, processes
from holdover.system.paths import within

# These listen on behalf of a container or another machine, so their own folder says nothing.
FORWARDERS = (
    "docker",
    "com.docker",
    "rootless",
    "vpnkit",
    "gvproxy",
    "pasta",
    "slirp4netns",
    "orbstack",
    "ssh",
)

# These run the rest of the line, and may leave no process of their own.
WRAPPERS = ("nohup", "exec", "env", "setsid", "time", "command", "sudo", "nice", "stdbuf")
# These prepare for, or wait on, the command that matters.
ASIDES = ("cd", "source", ".", "export", "echo", "disown", "wait", "true")
# These hand the work to a daemon and exit.
MANAGERS = ("systemctl", "service", "launchctl", "brew", "pm2", "supervisorctl", "tmux", "screen", "pg_ctl")
INTERPRETERS = ("sh", "bash", "dash", "zsh", "python", "pypy", "node", "bun", "deno", "ruby", "perl", "php")
DETACHING = ("-d", "-D", "--detach", "--daemon", "--daemonize")


def checks(context: CheckContext) -> list[Check]:
    services = context.claims.services
    listeners = ports.Listeners() if any(service.port for service in services) else None
    latest = {service.port or (service.pid, service.command): service for service in services}
    return [
        _port(service, service.port, listeners, context)
        if service.port and listeners
        else _process(service, context)
        for service in reversed(latest.values())
    ]


def _port(service: Service, port: int, listeners: ports.Listeners, context: CheckContext) -> Check:
    address = f"localhost:{port}"

    def check(verdict: Verdict, detail: str) -> Check:
        return Check("port", address, verdict, detail)

    started = f"`{clean(service.command)}` (#{service.at})"
    listening = listeners.on(port) if context.deadline.left() else None
    if listening is False and (udp := ports.Listeners("udp")).on(port):
        listeners, listening = udp, True
    if listening is None:
        return check("unknown", f"{address} was not checked, started with {started}")
    if not listening:
        return check("changed", f"nothing listens on {address}, started with {started}")
    # Looking into a process is slow, so the project's own go first.
    ours = [pid for pid in processes.pids() if context.deadline.left() and _is_ours(pid, service, context)]
    if (owner := listeners.owner(port, ours)) is not None:
        restarted = "" if processes.alive(owner, context.cutoff) else ", restarted since"
        return check("holds", f"this project listens on {address} (pid {owner}{restarted}), from {started}")
    owner = listeners.owner(port, processes.pids())
    program = os.path.basename("".join(processes.arguments(owner)[:1]).partition(" ")[0]) if owner else ""
    if not program or program.lower().startswith(FORWARDERS):
        return check("unknown", f"{clean(program) or 'something'} listens on {address}, maybe for {started}")
    return check(
        "changed", f"{address} is taken by {clean(program)} (pid {owner}), not by this project's {started}"
    )


def _process(service: Service, context: CheckContext) -> Check:
    subject = clean(service.command, 200)
    started = f"`{clean(service.command)}` (#{service.at})"
    pid, sure = service.pid, True
    if not pid or not processes.alive(pid, max(context.claims.ended, service.time)):
        # The recorded number may be that of a shell that has since handed over to the program.
        pattern = Pattern(service.command)
        pid = next((pid for pid in processes.pids() if _runs(pid, pattern, service, context)), None)
        sure = bool(context.deadline.left()) and (bool(service.pid) or pattern.reliable)
    if pid:
        return Check("process", subject, "holds", f"{started} is running, pid {pid}")
    if sure:
        return Check("process", subject, "changed", f"{started} is no longer running")
    return Check("process", subject, "unknown", f"cannot tell whether {started} is still running")


def _runs(pid: int, pattern: Pattern, service: Service, context: CheckContext) -> bool:
    return (
        bool(context.deadline.left())
        and pid != os.getpid()
        and pattern.matches(processes.arguments(pid))
        and _is_ours(pid, service, context)
    )


def _is_ours(pid: int, service: Service, context: CheckContext) -> bool:
    if pid == service.pid and processes.alive(pid, max(context.claims.ended, service.time)):
        return True
    folder = processes.folder(pid) or ""
    if within(os.path.expanduser("~"), context.folder):  # nearly everything runs somewhere under these
        return folder == context.folder
    if within(folder, context.folder):
        return True
    paths = (word.rpartition("=")[2] for word in processes.arguments(pid))
    roots = (context.folder, context.claims.cwd or "")
    return any(within(path, root) for path in paths if os.path.isabs(path) for root in roots)


class Pattern:
    """Recognises a shell command among running processes. The command is only ever read.

    `reliable` is false if the command could be at work with no process that looks like it.
    """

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
