"""The application: the routes, MCP, and the guard in front of both."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import Any

from mcp.server.transport_security import TransportSecuritySettings
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from holdover import mcp
from holdover.api import Holdover
from holdover.errors import HoldoverError
from holdover.server import agentmemory, api, guard, openapi
from holdover.server.freshness import Freshness
from holdover.server.replies import Refusal, answer
from holdover.server.table import Function, Route, given
from holdover.server.workers import Workers

LIVENESS = {"/livez": {"status": "ok"}, f"{agentmemory.PREFIX}/livez": agentmemory.ALIVE}

Endpoint = Callable[[Request], Awaitable[Response]]


class App:
    """To add a part, append to `routes`, and to `credentials` if it has a way of its own to sign in."""

    def __init__(self, open_holdover: Callable[[], Holdover], secret: str | None) -> None:
        self.freshness = Freshness(open_holdover)
        self.workers = Workers(open_holdover)
        self._table = [(route, Function(route.handler, lenient=False)) for route in api.ROUTES]
        self._table += [(route, Function(route.handler, lenient=True)) for route in agentmemory.ROUTES]
        self._mcp = mcp.build(open_holdover, remote=True)
        transport = self._mcp.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=guard.MAX_BODY,
            transport_security=TransportSecuritySettings(
                enable_dns_rebinding_protection=False
            ),  # the guard's job
        )
        self.credentials = [guard.paths(*LIVENESS), guard.bearer(secret) if secret else lambda _: True]
        self.routes: list[routing.BaseRoute] = [
            *(routing.Route(path, self._alive) for path in LIVENESS),
            *(routing.Route(r.path, self._endpoint(r, f), methods=[r.method]) for r, f in self._table),
            routing.Route("/openapi.json", self._describe),
            routing.Route("/mcp", transport, methods=["POST"]),  # it has no stream to offer a GET
        ]

    def asgi(self, hosts: Collection[str] = (), *, any_address: bool = False) -> guard.Guard:
        inner = Starlette(
            routes=self.routes,
            lifespan=self._lifespan,
            exception_handlers={HTTPException: _unrouted, 500: _failed},
        )
        inner.router.redirect_slashes = False
        return guard.Guard(inner, self.credentials, hosts, any_address)

    @cached_property
    def description(self) -> dict[str, Any]:
        return openapi.describe(self._table, LIVENESS)

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async with self._mcp.session_manager.run():
            await self.freshness.wait()
            yield
            await self.freshness.stop()

    async def _alive(self, request: Request) -> Response:
        return answer(LIVENESS[request.scope["path"]])

    async def _describe(self, _: Request) -> Response:
        return answer(self.description)

    def _endpoint(self, route: Route, function: Function) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            try:
                arguments = function.checked(await given(request, route))
                behind = route.fresh and not await self.freshness.wait()
                work = partial(function, arguments=arguments)
                if route.writes:
                    result = await self.workers.write(work, together=route.writes == "together")
                else:
                    result = await self.workers.read(work)
            except (HoldoverError, OSError) as error:
                refusal = Refusal.of(error)
                return (
                    answer(refusal.body) if agentmemory.hides_failures(request, route) else refusal.response()
                )
            unstored = isinstance(result, dict) and result.keys() & {"deduplicated", "skipped"}
            return answer(
                result, 200 if unstored else route.status, {"holdover-behind": "true"} if behind else None
            )

        return endpoint


async def _unrouted(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    asked = f"{request.method} {request.scope['path'][:200]}"
    return Refusal(
        error.status_code, f"{asked} is not supported by Holdover; /openapi.json lists what is"
    ).response()


async def _failed(_: Request, error: Exception) -> Response:
    return Refusal(500, f"unexpected {type(error).__name__}; the server's output has the details").response()
