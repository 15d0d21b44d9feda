"""Signing a browser in: a one-time ticket or the secret is exchanged for a cookie."""

import hmac
import secrets
import time

from starlette.requests import Request
from starlette.responses import Response

from holdover.server import guard

TICKET_SECONDS = 300
COOKIE_SECONDS = 30 * 86400


class Passes:
    """Without a secret, everyone is signed in."""

    def __init__(self, secret: str | None) -> None:
        self._secret = secret
        self._tickets: dict[str, float] = {}

    def ticket(self) -> str:
        ticket = secrets.token_urlsafe(32)
        self._tickets[ticket] = time.time() + TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return self._tickets.pop(ticket, 0) > time.time()

    def is_secret(self, text: str) -> bool:
        return self._secret is None or hmac.compare_digest(text.strip().encode(), self._secret.encode())

    def admits(self, request: Request) -> bool:
        if self._secret is None or guard.bearer(self._secret)(request):
            return True
        cookie = request.cookies.get(self._name(), "")
        expiry = cookie.partition(".")[0]
        return (
            hmac.compare_digest(cookie.encode(), self._signed(expiry).encode()) and int(expiry) > time.time()
        )

    def grant(self, response: Response) -> Response:
        """The cookie outlives the server, but not a change of the secret, which cannot be told from it."""
        value = self._signed(str(int(time.time()) + COOKIE_SECONDS))
        response.set_cookie(self._name(), value, COOKIE_SECONDS, httponly=True, samesite="lax")
        return response

    def _name(self) -> str:
        """Cookies know no ports, so two servers on one host need two names."""
        return f"holdover-{self._mac('name')[:8]}"

    def _signed(self, expiry: str) -> str:
        return f"{expiry}.{self._mac(f'page until {expiry}')}"

    def _mac(self, text: str) -> str:
        return hmac.new((self._secret or "").encode(), text.encode(), "sha256").hexdigest()
