"""Whether the servers and background commands that the session started are still there."""

from __future__ import annotations

import os

from holdover.brief.live.commandline import Pattern
from holdover.brief.live.scene import Scene, clean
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


def checks(scene: Scene) -> list[Check]:
    services = scene.claims.services
    listeners = ports.Listeners() if any(service.port for service in services) else None
    latest = {service.port or (service.pid, service.command): service for service in services}
    return [
        _port(service, service.port, listeners, scene)
        if service.port and listeners
        else _process(service, scene)
        for service in reversed(latest.values())
    ]


def _port(service: Service, port: int, listeners: ports.Listeners, scene: Scene) -> Check:
    address = f"localhost:{port}"

    def check(verdict: Verdict, detail: str) -> Check:
        return Check("port", address, verdict, detail)

    started = f"`{clean(service.command)}` (#{service.at})"
    listening = listeners.on(port) if scene.children.left() else None
    if listening is False and (udp := ports.Listeners("udp")).on(port):
        listeners, listening = udp, True
    if listening is None:
        return check("unknown", f"{address} was not checked, started with {started}")
    if not listening:
        return check("changed", f"nothing listens on {address}, started with {started}")
    # Looking into a process is slow, so the project's own go first.
    ours = [pid for pid in processes.pids() if scene.children.left() and _is_ours(pid, service, scene)]
    if (owner := listeners.owner(port, ours, scene.children.left)) is not None:
        restarted = "" if processes.alive(owner, scene.cutoff) else ", restarted since"
        return check("holds", f"this project listens on {address} (pid {owner}{restarted}), from {started}")
    owner = listeners.owner(port, processes.pids(), scene.children.left)
    program = os.path.basename("".join(processes.arguments(owner)[:1]).partition(" ")[0]) if owner else ""
    if not program or program.lower().startswith(FORWARDERS):
        return check("unknown", f"{clean(program) or 'something'} listens on {address}, maybe for {started}")
    return check(
        "changed", f"{address} is taken by {clean(program)} (pid {owner}), not by this project's {started}"
    )


def _process(service: Service, scene: Scene) -> Check:
    subject = clean(service.command, 200)
    started = f"`{clean(service.command)}` (#{service.at})"
    pid, sure = service.pid, True
    if not pid or not processes.alive(pid, max(scene.claims.ended, service.time)):
        # The recorded number may be that of a shell that has since handed over to the program.
        pattern = Pattern(service.command)
        pid = next((pid for pid in processes.pids() if _runs(pid, pattern, service, scene)), None)
        sure = bool(scene.children.left()) and (bool(service.pid) or pattern.reliable)
    if pid:
        return Check("process", subject, "holds", f"{started} is running, pid {pid}")
    if sure:
        return Check("process", subject, "changed", f"{started} is no longer running")
    return Check("process", subject, "unknown", f"cannot tell whether {started} is still running")


def _runs(pid: int, pattern: Pattern, service: Service, scene: Scene) -> bool:
    return (
        bool(scene.children.left())
        and pid != os.getpid()
        and pattern.matches(processes.arguments(pid))
        and _is_ours(pid, service, scene)
    )


def _is_ours(pid: int, service: Service, scene: Scene) -> bool:
    if pid == service.pid and processes.alive(pid, max(scene.claims.ended, service.time)):
        return True
    folder = processes.folder(pid) or ""
    if within(os.path.expanduser("~"), scene.folder):  # nearly everything runs somewhere under these
        return folder == scene.folder
    if within(folder, scene.folder):
        return True
    paths = (word.rpartition("=")[2] for word in processes.arguments(pid))
    roots = (scene.folder, scene.claims.cwd or "")
    return any(within(path, root) for path in paths if os.path.isabs(path) for root in roots)
