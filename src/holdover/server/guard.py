"""What every request passes first: its Host, its Origin, its credentials and its size."""

import hmac
import ipaddress
import logging
from collections.abc import Callable, Collection

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from holdover.server.replies import Refusal

MAX_BODY = 16 * 2**20
# No reply may be cached, sniffed as a page, or loaded by another site.
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]

Admits = Callable[[Request], bool]


def bearer(secret: str) -> Admits:
    """Admits a request that has the secret as its bearer token."""
    wanted = secret.encode()

    def admits(request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return hmac.compare_digest(token.strip().encode("latin-1"), wanted) and scheme.lower() == "bearer"

    return admits


def paths(*opened: str) -> Admits:
    """Admits any request for these paths."""
    return lambda request: request.scope["path"] in opened


class Guard:
    """A request needs one of `credentials` to admit it. Host, Origin and size are checked whichever does.

    `hosts` are the names that the server goes by. With `any_address`, every IP address is one.
    """

    def __init__(
        self, app: ASGIApp, credentials: Collection[Admits], hosts: Collection[str], any_address: bool
    ) -> None:
        self.app = app
        self.credentials = credentials
        self.hosts = {"localhost", *(host.lower() for host in hosts)}
        self.any_address = any_address
        self._warned = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.app if scope["type"] == "lifespan" else self._serve)(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        # agentmemory's hooks do not trim a slash from the end of their URL.
        scope["path"] = "/" + scope["path"].lstrip("/")
        request = Request(scope, receive)
        try:
            self._check(request)
            waiting: list[Message] = [{"type": "http.request", "body": await _body(request)}]
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_marked)
            return
        except ClientDisconnect:
            return

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        await self.app(scope, replay, send_marked)

    def _check(self, request: Request) -> None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if not self._is_ours(host):
            raise Refusal(421, f"the Host {host[:100]!r} is not this server's; --allow-host adds a name")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refusal(403, f"the Origin {origin[:100]!r} is another site's")
        if not any(admits(request) for admits in self.credentials):
            if not self._warned and request.scope["path"].startswith("/agentmemory/"):
                self._warned = True  # its clients say nothing when they are refused
                logging.getLogger(__name__).warning(
                    "refused a client that lacks the right AGENTMEMORY_SECRET"
                )
            raise Refusal(401, "unauthorized", hint="send the header `Authorization: Bearer SECRET`")

    def _is_ours(self, host: str) -> bool:
        """Another site can point its name at this machine, but cannot have an address for a name."""
        name, colon, port = host.rpartition(":")
        name = (name if colon and port.isdecimal() else host).removeprefix("[").removesuffix("]")
        try:
            return name in self.hosts or ipaddress.ip_address(name).is_loopback or self.any_address
        except ValueError:
            return False


async def _body(request: Request) -> bytes:
    """Read at once: a hook hangs up without waiting for its answer, and what is unread by then is lost."""
    too_large = Refusal(413, f"the request is larger than {MAX_BODY // 2**20} MiB")
    declared = int(request.headers.get("content-length", 0))
    # A client that is still sending would see a broken pipe in place of the answer, so read on a while.
    if declared > (MAX_BODY if "expect" in request.headers else 4 * MAX_BODY):
        raise too_large
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        if size <= MAX_BODY:
            chunks.append(chunk)
        elif size > 4 * MAX_BODY:
            break
    if size > MAX_BODY:
        raise too_large
    return b"".join(chunks)
