"""Listening, and running until interrupted."""

import errno
import ipaddress
import os
import socket
import threading
from collections.abc import Collection, Mapping
from typing import Self

import uvicorn

from holdover import agents
from holdover.api import Holdover
from holdover.errors import HoldoverError, UsageError
from holdover.server import secret
from holdover.server.app import App
from holdover.server.page import Page

SHUTDOWN = 10  # seconds that open requests get to finish


def _served(home: str | None, env: Mapping[str, str]) -> Holdover:
    holdover = Holdover(home, env=env)
    holdover.context.durable = True  # a reply of success means that it is on the disk
    return holdover


class Server:
    """Serves the store that `holdover` names. It listens from the moment that it is made, at `url`.

    `allowed_hosts` are further names that clients may know it by. Port 0 is any free one. Call `run`, or use
    it in a `with` block, during which it answers in a thread of its own.
    """

    def __init__(
        self,
        holdover: Holdover,
        host: str = "127.0.0.1",
        port: int = 3111,
        *,
        no_secret: bool = False,
        allowed_hosts: Collection[str] = (),
    ) -> None:
        family, address = _resolve(host, port)
        self.is_local = ipaddress.ip_address(address[0]).is_loopback
        if no_secret and (allowed_hosts or not self.is_local):
            raise UsageError("--no-secret works on loopback only, and not with --allow-host")
        # This fails now if the store or the configuration is broken. Left open, it also spares each
        # request the checkpoint that closing a store's last connection makes.
        holdover.sessions(limit=1)
        self.secret = None if no_secret else secret.find(holdover.env, holdover.places.data)
        # The session that started the server is not the one that is asking.
        callers = {name for agent in agents.every() for name in agent.caller_variables}
        env = {name: value for name, value in holdover.env.items() if name not in callers}
        home = holdover.places.data if holdover.context.pinned else None
        self.app = App(lambda: _served(home, env), self.secret.value if self.secret else None)
        self._page = Page(self.app, self.secret.value if self.secret else None)
        config = uvicorn.Config(
            lambda: self.app.asgi([host, *allowed_hosts], any_address=not self.is_local),
            factory=True,  # so that parts can be added to `app` until it runs
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN,
        )
        self._uvicorn = uvicorn.Server(config)
        self._socket = _listen(family, address)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self.run)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()

    def sign_in_link(self) -> str:
        """An address that opens the web page signed in. It works once, within five minutes."""
        return self.url + self._page.sign_in_path()

    def run(self) -> None:
        """Answer requests until `stop`, or in the main thread until SIGINT or SIGTERM."""
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        """Make `run` return, once the open requests are answered. Any thread may call this."""
        self._uvicorn.should_exit = True


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[str, int]]:
    if not 0 <= port <= 65535:
        raise UsageError("the port must be from 0 to 65535")
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first
    except (OSError, UnicodeError):
        raise UsageError(f"{host!r} is not an address, or a name that has one") from None
    return family, (str(address[0]), port)


def _listen(family: socket.AddressFamily, address: tuple[str, int]) -> socket.socket:
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        where = f"port {address[1]} of {address[0]}"
        if error.errno == errno.EADDRINUSE:
            raise HoldoverError(
                f"{where} is in use, perhaps by agentmemory or another `holdover serve`; "
                "stop that, or choose another with --port"
            ) from None
        raise HoldoverError(f"cannot listen on {where}: {os.strerror(error.errno or 0)}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit this
    return listener
