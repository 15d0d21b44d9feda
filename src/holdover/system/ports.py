"""Who listens on a port, from the system's tables. Nothing is connected to."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal

from holdover.system import processes

LISTEN = {"tcp": b"0A", "udp": b"07"}  # as /proc writes a socket's state


class Listeners:
    """The listening sockets at one moment."""

    def __init__(self, protocol: Literal["tcp", "udp"] = "tcp") -> None:
        self._protocol = protocol
        self._complete = True
        # For each port: its sockets' names in /proc, or else the numbers of their processes.
        self._ports: dict[int, set[str | int | None]] = {}
        if processes.PROC:
            self._read_proc()
        else:
            self._read_psutil()

    def on(self, port: int) -> bool | None:
        """Whether something listens on `port`; None if the system will not say."""
        return port in self._ports or (False if self._complete else None)

    def owner(self, port: int, pids: Iterable[int], time_left: Callable[[], float]) -> int | None:
        """The first of `pids` that is seen to listen on `port`."""
        holders = self._ports.get(port, set())
        for pid in pids:
            if not time_left():
                break
            if pid in holders or (processes.PROC and _has_open(pid, holders)):
                return pid
        return None

    def _read_proc(self) -> None:
        # Reading a whole table costs the kernel milliseconds. Linux counts the sockets and lists the
        # listeners first; its imitations (gVisor, WSL 1), which lack this setting, may do neither.
        linux = self._protocol == "tcp" and os.path.exists("/proc/sys/net/ipv4/tcp_max_tw_buckets")
        for version in ("", "6"):
            try:
                if linux and _no_sockets(version):
                    continue
                with open(f"/proc/net/{self._protocol}{version}", "rb", buffering=128) as file:
                    file.readline()
                    for line in file:
                        fields = line.split()
                        if fields[3] == LISTEN[self._protocol]:
                            port = int(fields[1].rpartition(b":")[2], 16)
                            self._ports.setdefault(port, set()).add(f"socket:[{fields[9].decode()}]")
                        elif linux:
                            break
            except OSError:
                self._complete &= version == "6"  # absent where IPv6 is off

    def _read_psutil(self) -> None:
        import psutil

        try:
            sockets = [(c.status, c.laddr, c.pid) for c in psutil.net_connections(self._protocol)]
        except psutil.AccessDenied:
            # macOS shows the whole table only to root. What a session started is the user's own.
            sockets = []
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    sockets += [
                        (c.status, c.laddr, process.pid) for c in process.net_connections(self._protocol)
                    ]
        for status, address, pid in sockets:
            if status in (psutil.CONN_LISTEN, psutil.CONN_NONE) and address:
                self._ports.setdefault(address[1], set()).add(pid)


def _no_sockets(version: str) -> bool:
    with open(f"/proc/net/sockstat{version}", "rb") as file:
        return any(line.split()[:3] == [f"TCP{version}:".encode(), b"inuse", b"0"] for line in file)


def _has_open(pid: int, sockets: set[str | int | None]) -> bool:
    try:
        descriptors = os.listdir(f"/proc/{pid}/fd")
    except OSError:
        return False
    for descriptor in descriptors:
        try:
            if os.readlink(f"/proc/{pid}/fd/{descriptor}") in sockets:
                return True
        except OSError:
            pass
    return False
