"""One call of Apprise, in a process of its own: that can be stopped in time, and its log goes nowhere.

Stdin holds an `Errand`, since a command line is public. The last line of stdout is `[problem, receipts]`.

A contact may have several URLs, a URL several recipients, and a long message several pieces. A receipt says
that one of these has been served, so that a retry passes over it: `URL`, `URL.piece` or
`URL.recipient.piece`, with a short hash for each of these.
"""

# mypy: allow-untyped-calls

from __future__ import annotations

import hashlib
import json
import os
import sys
from dataclasses import dataclass, field
from typing import Any

BAD_URL = "Apprise does not accept its URL"
NOT_SENT = "the service cannot be reached, or refused the message"
BEHIND = "it waits for an earlier message"


@dataclass
class Errand:
    urls: str
    message: str | None  # with None, the URLs are only checked
    seconds: float
    receipts: list[str] = field(default_factory=list)
    ahead: list[str] | None = None  # the receipts of an earlier message that still waits, if there is one


class Unusable(Exception):
    """Why a URL cannot be used. It never quotes the URL."""


class Route:
    """One URL's service, made to keep receipts: Apprise's own last only as long as one call."""

    def __init__(self, url: str, errand: Errand) -> None:
        self.id = _short(url)
        self.receipts = errand.receipts
        self.ahead = None if errand.ahead is None or self.id in errand.ahead else errand.ahead
        self.piece: str | None = None
        self.held = False  # a recipient was passed over, as they still lack the earlier message
        self.service = service = _service(url, errand.seconds)
        self._notify, self._send = service.notify, service.send
        service.notify, service.send = self.notify, self.send
        service.is_delivered, service.mark_delivered = self.is_delivered, self.mark_delivered

    def is_open(self) -> bool:
        """Whether someone on this route can be sent the message now."""
        if self.id in self.receipts:
            return False
        return self.ahead is None or any(r.startswith(self.id) and r.count(".") == 2 for r in self.ahead)

    def notify(self, *arguments: Any, **options: Any) -> bool:
        return self._note(self.id, self._notify(*arguments, **options))

    def send(self, *arguments: Any, **options: Any) -> bool:
        self.piece = _short(repr((arguments, options.get("index"), options.get("body"))))
        receipt = f"{self.id}.{self.piece}"
        try:
            return receipt in self.receipts or self._note(receipt, self._send(*arguments, **options))
        finally:
            self.piece = None

    def is_delivered(self, key: object, per_message: bool = False) -> bool:
        if self.piece is None or per_message:
            return False
        whose = f"{self.id}.{_short(repr(key))}."
        if self.ahead is not None and not any(receipt.startswith(whose) for receipt in self.ahead):
            self.held = True
            return True
        return f"{whose}{self.piece}" in self.receipts

    def mark_delivered(self, key: object, per_message: bool = False) -> None:
        if self.piece is not None and not per_message:
            self.receipts.append(f"{self.id}.{_short(repr(key))}.{self.piece}")

    def _note(self, receipt: str, sent: bool) -> bool:
        if sent and not self.held:
            self.receipts.append(receipt)
        return sent


def _service(url: str, seconds: float) -> Any:
    import apprise  # late: `contacts` imports this module too, and Apprise is slow to load
    from apprise import plugins

    parts = plugins.url_to_dict(url)
    if not parts:
        raise Unusable(BAD_URL)
    plugin = apprise.NotificationManager()[parts["schema"]]
    if not plugin.enabled:
        needs = plugins.requirements(plugin)
        if packages := " and ".join(needs["packages_required"]):
            raise Unusable(f"{plugin.service_name} needs {packages}, installed in Holdover's environment")
        raise Unusable(f"{plugin.service_name} does not work on this system: {needs['details']}")
    # Left alone, Apprise waits 4 s for an answer, and sends more than a service takes.
    defaults = {"rto": seconds, "overflow": "split"}
    if parts["schema"].startswith("mailto"):
        defaults["cto"] = seconds  # the only limit that mail has
    service = apprise.Apprise.instantiate(defaults | parts, apprise.AppriseAsset(service_timeout=0))
    if service is None:
        raise Unusable(BAD_URL)
    return service


def _short(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def deliver(errand: Errand) -> str | None:
    """What went wrong, if anything. It adds to the errand's receipts."""
    import apprise  # late: `contacts` imports this module too, and Apprise is slow to load
    from apprise.utils.parse import parse_urls

    urls, routes, problem = list(dict.fromkeys(parse_urls(errand.urls))), [], None
    for url in urls:
        try:
            routes.append(Route(url, errand))
        except Unusable as error:
            problem = str(error)
    if not urls:
        return BAD_URL
    if errand.message is None:
        return problem
    passable = [route for route in routes if route.is_open()]
    if passable:
        # Told that it is text, Apprise escapes it for the services that take HTML.
        result = apprise.Apprise([route.service for route in passable]).notify(
            body=errand.message, body_format=apprise.NotifyFormat.TEXT, timeout=errand.seconds
        )
        if not result:
            problem = f"no answer within {errand.seconds:g} s" if result.timeout_count else NOT_SENT
    waits = any(route.held if route in passable else route.id not in errand.receipts for route in routes)
    problem = problem or (BEHIND if waits else None)
    return f"{problem}; a part was delivered" if problem and errand.receipts else problem


def main() -> None:
    errand = Errand(**json.load(sys.stdin))
    print(f"\n{json.dumps([deliver(errand), errand.receipts])}", flush=True)
    os._exit(0)  # a thread may still wait for a service that hangs


if __name__ == "__main__":
    main()
