"""Who listens on a port, from the system's tables. Nothing is connected to."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

Protocol = Literal["tcp", "udp"]


class Listeners:
    """The listening sockets at one moment."""

    def __init__(self, protocol: Protocol = "tcp") -> None:
        self._owners: dict[int, set[int | None]] = {}  # by port; None is a process that is hidden
        self._known = True
        try:
            for port, pid in _listening(protocol):
                self._owners.setdefault(port, set()).add(pid)
        except OSError:  # a sandbox may hide the tables
            self._known = False

    def on(self, port: int) -> bool | None:
        """Whether something listens on `port`; None if the system will not say."""
        return port in self._owners if self._known else None

    def owner(self, port: int, pids: Iterable[int]) -> int | None:
        """The first of `pids` that is seen to listen on `port`."""
        owners = self._owners.get(port, set())
        return next((pid for pid in pids if pid in owners), None)


def _listening(protocol: Protocol) -> list[tuple[int, int | None]]:
    """Each listening socket's port and process."""
    import psutil  # late: it costs a Python start-up, and few sessions leave a server

    try:
        sockets = [(s.status, s.laddr, s.raddr, s.pid) for s in psutil.net_connections(protocol)]
    except psutil.AccessDenied:
        # macOS shows the whole table only to root. What a session started is the user's own.
        sockets = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                own = process.net_connections(protocol)
                sockets += [(s.status, s.laddr, s.raddr, process.pid) for s in own]
    # A UDP socket has no status. It listens if it has no peer.
    return [
        (local[1], pid)
        for status, local, peer, pid in sockets
        if local and not peer and status in (psutil.CONN_LISTEN, psutil.CONN_NONE)
    ]
