"""The servers that a session started, and the addresses and artifacts that it produced."""

from __future__ import annotations

from typing import Any, Protocol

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


class Started(Protocol):
    """The part of a session's work that is kept here."""

    cwd: str | None
    services: list[dict[str, Any]]
    urls: dict[str, int]
    artifacts: dict[str, int]


def follow(work: Started, event: Event, parts: tuple[Simple, ...]) -> None:
    data, output = event.data, event.data.get("output", "")
    known = None
    if work.services:
        known = next((service for service in work.services if service["at"] == event.at), None)
        work.services = [service for service in work.services if service is not known]
        if data.get("exit") == 0:
            _stop(work, parts)
    if started := _started(parts, event):
        ports = _PORT.findall(started.text) or _LOCAL.findall(output) or _LOCAL.findall(event.text)
        pid = _PID.search(output) if started.after == "&" else None
        service = {
            "command": started.text[:200],
            "at": event.at,
            "time": event.time,
            "pid": int(pid[1]) if pid else None,
        }
        port = _valid(ports) or (known["port"] if known else None)
        others = [
            s for s in work.services if s["command"] != service["command"] and (not port or s["port"] != port)
        ]
        work.services = [
            *others[-MOST:],
            {**service, "port": port, "server": bool(port or _SERVER.search(started.text))},
        ]
    else:
        _learn_port(work, event.text)
    if data.get("exit") == 0:
        if "http" in output and any(
            (check := runs.classify(part)) and check[0] == "deploy" for part in parts
        ):
            for url in _URL.findall(output)[-2:]:
                remember(work.urls, url, event.at, MOST)
        if not all(part.is_incidental or part.program == "git" for part in parts):
            _artifacts(work, f"{event.text}\n{output[-500:]}", data.get("cwd"), event.at)


def mentioned(work: Started, reply: str, at: int) -> None:
    """Take in what a reply says is running or saved."""
    if "://" in reply:
        _learn_port(work, reply)
        for url in _LIVE.findall(reply):
            remember(work.urls, url, at, MOST)
    _artifacts(work, reply, None, at, anchored=True)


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
    if data.get("exit") is None and (data.get("background") or (output and _LOCAL.search(output))):
        return acts[-1]
    return None


def _stop(work: Started, parts: tuple[Simple, ...]) -> None:
    for part in parts:
        if not work.services:
            return
        words = part.words
        if part.program in ("kill", "pkill", "killall", "fuser") or words[:2] in (
            ["xargs", "kill"],
            ["docker", "stop"],
        ):
            line = " ".join(other.text for other in parts)
            names = [word for word in words[1:] if not word.startswith("-")]
            hit = [
                service
                for service in work.services
                if any(str(number) in line for number in (service["port"], service["pid"]) if number)
                or any(name in service["command"] for name in names)
            ]
            work.services = [
                service for service in work.services if service not in (hit or work.services[-1:])
            ]


def _learn_port(work: Started, text: str) -> None:
    """A server that printed nothing is taken to be at the local address that the session next turns to."""
    if work.services and work.services[-1]["server"] and not work.services[-1]["port"]:
        port = _valid(_LOCAL.findall(text))
        if all(service["port"] != port for service in work.services):
            work.services[-1]["port"] = port


def _valid(ports: list[str]) -> int | None:
    return next((int(port) for port in ports if 0 < int(port) < 65536), None)


def _artifacts(work: Started, text: str, cwd: str | None, at: int, *, anchored: bool = False) -> None:
    if not any(map(text.__contains__, _SUFFIXES)):
        return
    for line in text.splitlines():
        if _PRODUCING.search(line[:1000]):
            for name in _ARTIFACT.findall(line[:1000]):
                if "/" in name or "\\" in name or not anchored:  # a bare name in prose could be anywhere
                    remember(work.artifacts, absolute(name, cwd or work.cwd), at, MOST)
