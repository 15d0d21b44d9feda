"""The URLs that the session named. They are requested only when the user asks."""

from __future__ import annotations

from holdover.brief.checks.context import clean, few
from holdover.digest.claims import Claims
from holdover.model import Check

MAX_PROBES = 10
LOOPBACK = ("localhost", "127.0.0.1", "0.0.0.0", "[::1]")


def checks(claims: Claims, probe: bool) -> list[Check]:
    cited: dict[str, int] = {}
    for mention in reversed(claims.urls):
        cited.setdefault(mention.value, mention.at)
    if not probe:
        # The port check has already spoken for these.
        served = {f"{host}:{service.port}" for service in claims.services for host in LOOPBACK}
        rest = [url for url in cited if url.partition("://")[2].partition("/")[0] not in served]
        return _skipped(rest, "not requested without --probe")
    from holdover.brief.checks.probe import request_all  # late: spares the hook http and ssl

    urls = list(cited)
    answers = request_all(urls[:MAX_PROBES])
    found = [
        Check("url", _plain(url), verdict, f"{_short(url)} {words} (#{cited[url]})")
        for url, (verdict, words) in zip(urls, answers, strict=False)
    ]
    return found + _skipped(urls[MAX_PROBES:], f"not requested, past the limit of {MAX_PROBES}")


def _skipped(urls: list[str], why: str) -> list[Check]:
    return (
        [Check("url", _plain(urls[0]), "unknown", f"{why}: {few([_short(url) for url in urls])}")]
        if urls
        else []
    )


def _plain(url: str) -> str:
    """Without credentials or control characters."""
    scheme, separator, rest = clean(url, len(url)).partition("://")
    host, slash, path = rest.partition("/")
    return scheme + separator + host.rpartition("@")[2] + slash + path


def _short(url: str) -> str:
    url = _plain(url).partition("?")[0].partition("#")[0]
    return url if len(url) <= 80 else url[:80].rpartition("/")[0] + "/…"
