"""Signing a browser in: a one-time ticket or the secret is exchanged for a pass.

The pass is no cookie, since a browser sends a host's cookies to every one of its ports. The page's script
keeps it in the storage of its own origin, and sends it in a header.
"""

import hmac
import secrets
import time

from starlette.requests import Request

from holdover.server import guard

TICKET_SECONDS = 300
PASS_SECONDS = 30 * 86400
HEADER = "holdover-pass"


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
        shown = request.headers.get(HEADER, "")
        expiry = shown.partition(".")[0]
        return (
            hmac.compare_digest(shown.encode(), self._signed(expiry).encode()) and int(expiry) > time.time()
        )

    def grant(self) -> str:
        """A pass outlives the server, but not a change of the secret, which cannot be told from it."""
        return self._signed(str(int(time.time()) + PASS_SECONDS))

    def _signed(self, expiry: str) -> str:
        # 0.2.0 signed other words for its cookie, which other servers may have seen.
        mac = hmac.new((self._secret or "").encode(), f"pass until {expiry}".encode(), "sha256")
        return f"{expiry}.{mac.hexdigest()}"
