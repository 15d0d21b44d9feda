"""The page's addresses, who may use them, and what is answered when they fail."""

import logging
from collections.abc import Callable
from importlib.resources import files
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from holdover.errors import HoldoverError
from holdover.server.app import App, Endpoint
from holdover.server.page import (
    conversation,
    correcting,
    days,
    front,
    handoff,
    memories,
    projects,
    searching,
    skills,
    thread,
)
from holdover.server.page.outcomes import Outcome, Undos
from holdover.server.page.passes import Passes
from holdover.server.page.request import PageRequest, render
from holdover.server.replies import Refusal, answer

SIGN_IN = "/page/sign-in"
UNDO = "/page/undo"
VIEWS: dict[str, Callable[[PageRequest], str]] = {
    "/": front.view,
    "/page/log": days.view,
    "/page/thread": thread.view,
    "/page/join": thread.joining,
    "/page/projects": projects.every,
    "/page/project": projects.one,
    "/page/search": searching.search,
    "/page/session": conversation.session,
    "/page/memories": memories.view,
    "/page/skills": skills.view,
    "/page/handoff": handoff.view,
}
ACTIONS: dict[str, Callable[[PageRequest], Outcome]] = {
    "/page/correct": correcting.change,
    "/page/note": correcting.change_note,
    "/page/remember": memories.add,
    "/page/memory": memories.change,
    "/page/skill": skills.change,
}
STATIC = {
    "page.css": "text/css",
    "page.js": "text/javascript",
    "drawing.js": "text/javascript",
    "reading.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}
HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",  # with none at all, browsers would not name a form's origin either
    "x-dns-prefetch-control": "off",
}


class Page:
    """Adds the page to `app`. Its pass opens the page alone: never the API or MCP."""

    def __init__(self, app: App, secret: str | None) -> None:
        self._app = app
        self._passes = Passes(secret)
        self._undos = Undos()
        app.credentials.append(self._admits)
        app.routes += [
            *(Route(path, self._private(self._show)) for path in VIEWS),
            *(Route(path, self._private(self._act), methods=["POST"]) for path in ACTIONS),
            Route(UNDO, self._private(self._undo), methods=["POST"]),
            Route("/page/catch-up", self._private(self._catch_up)),
            *(Route(f"/page/static/{name}", _static(name)) for name in STATIC),
            Route(SIGN_IN, self._sign_in, methods=["GET", "POST"]),
            Route("/page/{rest:path}", _missing),
        ]

    def sign_in_path(self) -> str:
        """It works once, within five minutes."""
        return f"{SIGN_IN}?ticket={self._passes.ticket()}"

    def _admits(self, request: Request) -> bool:
        """A browser gets as far as the endpoints, which ask it to sign in if it has not."""
        path = request.scope["path"]
        if path == "/" or path.startswith("/page/"):
            return path.startswith("/page/static/") or "text/html" in request.headers.get("accept", "")
        return False

    async def _sign_in(self, request: Request) -> Response:
        if request.method == "POST":
            known, problem = self._passes.is_secret((await _form(request)).get("secret", "")), "secret"
        else:
            known, problem = self._passes.redeem(request.query_params.get("ticket", "")), "ticket"
        if known:
            return _html(render("sign_in.html", problem="", granted=self._passes.grant()))
        return _signed_out(401, problem)

    async def _catch_up(self, _: Request) -> Response:
        """Views do not wait for a sync, whose time grows with the history. The page asks for one here."""
        self._undos.drop_stale()
        return answer({"behind": not await self._app.freshness.wait()})

    async def _show(self, request: Request) -> Response:
        path, given = request.scope["path"], dict(request.query_params)
        return _html(
            await self._app.workers.read(lambda holdover: VIEWS[path](PageRequest(holdover, path, given)))
        )

    async def _act(self, request: Request) -> Response:
        path, form = request.scope["path"], await _form(request)
        outcome = await self._app.workers.write(
            lambda holdover: ACTIONS[path](PageRequest(holdover, path, form))
        )
        undo = outcome.undo and self._undos.hold(outcome.undo)
        return answer({"message": outcome.message, "undo": undo, "then": outcome.then})

    async def _undo(self, request: Request) -> Response:
        key = (await _form(request)).get("key", "")
        await self._app.workers.write(self._undos.find(key))
        self._undos.drop(key)
        return answer({"message": "Undone.", "undo": None})

    def _private(self, endpoint: Endpoint) -> Endpoint:
        async def private(request: Request) -> Response:
            if not self._passes.admits(request):
                # A browser that follows a link cannot show its pass. The script asks again, with it.
                is_link = request.headers.get("sec-fetch-dest") == "document"
                return _signed_out(200 if is_link else 401)
            # The guard has refused any origin but this server's own.
            if request.method == "POST" and "origin" not in request.headers:
                return _failed(Refusal(403, "the request does not say which site it comes from"))
            try:
                return await endpoint(request)
            except (HoldoverError, OSError) as error:
                return _failed(Refusal.of(error))
            except Exception as error:
                logging.getLogger(__name__).exception("cannot answer %s", request.scope["path"])
                return _failed(
                    Refusal(500, f"unexpected {type(error).__name__}; the server's output has more")
                )

        return private


async def _form(request: Request) -> dict[str, str]:
    fields = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
    return {name: value.replace("\r\n", "\n") for name, value in fields}


def _static(name: str) -> Endpoint:
    async def endpoint(_: Request) -> Response:
        return Response((files(__package__) / "static" / name).read_bytes(), 200, HEADERS, STATIC[name])

    return endpoint


async def _missing(_: Request) -> Response:
    return _failed(Refusal(404, "there is no page at this address"))


def _html(text: str, status: int = 200) -> Response:
    return HTMLResponse(text.encode(errors="replace"), status, HEADERS)


def _signed_out(status: int, problem: str = "") -> Response:
    return _html(render("sign_in.html", problem=problem, granted=""), status)


def _failed(refusal: Refusal) -> Response:
    return _html(render("error.html", status=refusal.status, error=refusal.body["error"]), refusal.status)
