"""The servers that a session started, and the addresses and artifacts that it produced."""

from __future__ import annotations

from dataclasses import dataclass, field

from holdover.agents.values import absolute, remember
from holdover.digest import runs
from holdover.digest.shell import Simple
from holdover.lazy import pattern
from holdover.model import Event

MOST = 5
_SERVER = pattern(
    r"\b(?:dev|serve|server|start|preview|runserver|uvicorn|gunicorn|flask run|vite|watch"
    r"|port-forward|storybook|compose up|docker run)\b"
)
_PORT = pattern(
    r"(?:--port[ =]|\bPORT=|\s-p ?|http\.server |runserver |port-forward \S+ "
    r"|(?:localhost|127\.0\.0\.1|0\.0\.0\.0):)(\d{2,5})\b"
)
_LOCAL = pattern(
    r"(?i)(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):"
    r"|(?:listening|running|serving)\b.{0,30}\bport:? )(\d{2,5})\b"
)
_PID = pattern(r"(?mi)(?:\bpid\W{1,3}|^\[\d+\] |\A)(\d{2,7})\s*$")
_URL = pattern(r"https?://[^\s<>\"'`)\]*]*[^\s<>\"'`)\]*.,;:!?]")
_LIVE = pattern(
    r"(?i)\b(?:deployed|live|running|available|published|preview"
    r"|serving)\b[^\n]{0,30}?(https?://[^\s<>\"'`)\]*]*[^\s<>\"'`)\]*.,;:!?])"
)
_ARTIFACT = pattern(r"(?<![\w/:.~$-])((?:[A-Za-z]:)?[\w./\\-]{1,200}\.(?:png|jpe?g|gif|webp|pdf|mp4|webm))\b")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp4", ".webm")
_PRODUCING = pattern(
    r"(?i)screenshot|screencapture|\bsaved?\b|\bwrote\b|\bwritten\b|\bexported\b|\brecord|\s-o\s|--out"
)


@dataclass
class Job:
    """A part of a command that went on running after it."""

    command: str
    at: int
    time: float
    pid: int | None
    port: int | None
    is_server: bool


@dataclass
class Produced:
    """`urls` and `artifacts` give the number of the event that last named each."""

    jobs: list[Job] = field(default_factory=list)
    urls: dict[str, int] = field(default_factory=dict)
    artifacts: dict[str, int] = field(default_factory=dict)

    def command(self, event: Event, parts: tuple[Simple, ...], cwd: str | None) -> None:
        """Take in a command of a session in the folder `cwd`."""
        output, succeeded = event.data.get("output", ""), event.data.get("exit") == 0
        seen_before = next((job for job in self.jobs if job.at == event.at), None)
        self.jobs = [job for job in self.jobs if job is not seen_before]
        if succeeded:
            self._stop(parts)
        if started := _started(parts, event):
            self._start(started, event, seen_before.port if seen_before else None)
        else:
            self._learn_port(event.text)
        if not succeeded:
            return
        if "http" in output and any(map(_deploys, parts)):
            for url in _URL.findall(output)[-2:]:
                remember(self.urls, url, event.at, MOST)
        if not all(part.is_incidental or part.program == "git" for part in parts):
            for name in _artifacts(f"{event.text}\n{output[-500:]}"):
                self.artifact(absolute(name, event.data.get("cwd") or cwd), event.at)

    def reply(self, event: Event, cwd: str | None) -> None:
        """Take in what a reply says is running or saved."""
        if "://" in event.text:
            self._learn_port(event.text)
            for url in _LIVE.findall(event.text):
                remember(self.urls, url, event.at, MOST)
        for name in _artifacts(event.text):
            if "/" in name or "\\" in name:  # a bare name in prose could be anywhere
                self.artifact(absolute(name, cwd), event.at)

    def artifact(self, path: str, at: int) -> None:
        remember(self.artifacts, path, at, MOST)

    def _start(self, part: Simple, event: Event, known_port: int | None) -> None:
        output, command = event.data.get("output", ""), part.text[:200]
        ports = _PORT.findall(part.text) or _LOCAL.findall(output) or _LOCAL.findall(event.text)
        port = _valid(ports) or known_port
        pid = _PID.search(output) if part.after == "&" else None
        is_server = bool(port or _SERVER.search(part.text))
        others = [job for job in self.jobs if job.command != command and (not port or job.port != port)]
        job = Job(command, event.at, event.time, int(pid[1]) if pid else None, port, is_server)
        self.jobs = [*others[-MOST:], job]

    def _stop(self, parts: tuple[Simple, ...]) -> None:
        """Drop the jobs that a command kills. If it names none of them, it is taken to mean the latest."""
        for part in parts:
            if not self.jobs:
                return
            if not _kills(part):
                continue
            line = " ".join(other.text for other in parts)
            names = [word for word in part.words[1:] if not word.startswith("-")]
            named = [
                job
                for job in self.jobs
                if any(str(number) in line for number in (job.port, job.pid) if number)
                or any(name in job.command for name in names)
            ]
            stopped = named or self.jobs[-1:]
            self.jobs = [job for job in self.jobs if job not in stopped]

    def _learn_port(self, text: str) -> None:
        """A server that printed nothing is taken to be at the local address that the session next uses."""
        if self.jobs and self.jobs[-1].is_server and not self.jobs[-1].port:
            port = _valid(_LOCAL.findall(text))
            if all(job.port != port for job in self.jobs):
                self.jobs[-1].port = port


def _started(parts: tuple[Simple, ...], event: Event) -> Simple | None:
    """The part of a command that goes on running after it."""
    data = event.data
    acts = [part for part in parts if not part.is_incidental]
    if not acts or data.get("stopped") or data.get("exit") not in (None, 0):
        return None
    for part in acts:
        detached = part.program.startswith(("docker", "podman")) and (
            "-d" in part.words or "--detach" in part.words
        )
        if detached and not _PORT.search(part.text):
            continue  # no process or port of this machine to look for
        if detached or part.after == "&" or (part.after == "|" and parts[-1].after == "&"):
            later = parts[parts.index(part) + 1 :]
            return None if any(other.program in ("kill", "pkill", "wait") for other in later) else part
    output = data.get("output")
    if (
        not data.get("ended")
        and data.get("exit") is None
        and (data.get("background") or (output and _LOCAL.search(output)))
    ):
        return acts[-1]
    return None


def _kills(part: Simple) -> bool:
    if part.program in ("kill", "pkill", "killall", "fuser"):
        return True
    return part.words[:2] in (["xargs", "kill"], ["docker", "stop"])


def _deploys(part: Simple) -> bool:
    check = runs.classify(part)
    return check is not None and check.kind == "deploy"


def _valid(ports: list[str]) -> int | None:
    return next((int(port) for port in ports if 0 < int(port) < 65536), None)


def _artifacts(text: str) -> list[str]:
    """The pictures, films and documents that a text says were made."""
    if not any(suffix in text for suffix in _SUFFIXES):
        return []
    lines = (line[:1000] for line in text.splitlines())
    return [name for line in lines if _PRODUCING.search(line) for name in _ARTIFACT.findall(line)]
