"""Requesting URLs from a transcript: headers only, no credentials, and never a metadata service."""

from __future__ import annotations

import http.client
import ipaddress
import socket
import ssl
import threading
import time
from urllib.parse import quote, unquote, urljoin, urlsplit

from holdover.model import Verdict

SECONDS = 5.0
MAX_REDIRECTS = 5
METADATA_NAMES = ("metadata", "metadata.google.internal", "metadata.goog", "instance-data")
# Cloud metadata services outside the link-local ranges: AWS and Google on IPv6, Alibaba, Azure, Oracle.
METADATA_ADDRESSES = (
    "fd00:ec2::254",
    "fd00:ec2::23",
    "fd20:ce::254",
    "100.100.100.200",
    "168.63.129.16",
    "192.0.0.192",
)
NAT64 = "64:ff9b::/96"


class Refused(Exception):
    """Why a URL is not requested."""


def refusal(url: str) -> str | None:
    """Why `url` may not be requested, if its text shows a reason. Looks nothing up."""
    if "[redacted" in unquote(url).lower():
        return "it held a secret"
    try:
        parts = urlsplit(url)
        host, _ = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return "it is malformed"
    if parts.scheme not in ("http", "https"):
        return "it is not http or https"
    if not host or not url.isprintable():
        return "it is malformed"
    if "@" in parts.netloc:
        return "it holds credentials"
    return "it is a link-local or metadata address" if host in METADATA_NAMES or forbidden(host) else None


def forbidden(host: str) -> bool:
    """Whether `host` is an address, in any spelling, that is link-local or serves cloud metadata."""
    try:
        address = ipaddress.ip_address(host.partition("%")[0] if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    if isinstance(address, ipaddress.IPv6Address):
        if address in ipaddress.ip_network(NAT64):
            address = ipaddress.IPv4Address(address.packed[-4:])
        else:
            address = address.ipv4_mapped or address
    return address.is_link_local or address.is_multicast or str(address) in METADATA_ADDRESSES


def request_all(urls: list[str]) -> list[tuple[Verdict, str]]:
    """A verdict and a few words for each URL. The requests run side by side."""
    answers: list[tuple[Verdict, str]] = [("unknown", f"gave no answer in {SECONDS:g} s")] * len(urls)
    end = time.monotonic() + SECONDS

    def work(index: int) -> None:
        try:
            answers[index] = _judge(_follow(urls[index], end))
        except TimeoutError:
            pass
        except (Refused, OSError, ValueError, http.client.HTTPException) as error:
            answers[index] = _explain(error)

    # Daemons, because a name look-up cannot be interrupted.
    threads = [threading.Thread(target=work, args=(index,), daemon=True) for index in range(len(urls))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0.0, end - time.monotonic()))
    return list(answers)


def _judge(status: int) -> tuple[Verdict, str]:
    if status < 300:
        return "holds", f"answers {status}"
    return "changed" if status in (404, 410) or status >= 500 else "unknown", f"answers {status}"


def _explain(error: Exception) -> tuple[Verdict, str]:
    if isinstance(error, Refused):
        return "unknown", str(error)
    if isinstance(error, ConnectionRefusedError):
        return "changed", "refuses connections"
    if isinstance(error, socket.gaierror):
        return "unknown", "does not resolve"
    if isinstance(error, ssl.SSLCertVerificationError):
        return "unknown", "has a certificate that is not trusted"
    return "unknown", "could not be reached"


def _follow(url: str, end: float) -> int:
    for hop in range(MAX_REDIRECTS + 1):
        try:
            status, location = _request("HEAD", url, end)
            if status >= 400:  # many servers only know GET
                status, location = _request("GET", url, end)
        except Refused as reason:
            raise Refused(f"{'redirects to a URL that ' if hop else ''}was not requested: {reason}") from None
        if not (300 <= status < 400 and location):
            return status
        url = urljoin(url, location)
    raise Refused("redirects too many times")


def _request(method: str, url: str, end: float) -> tuple[int, str | None]:
    if reason := refusal(url):
        raise Refused(reason)
    parts = urlsplit(url)
    host, secure = parts.hostname or "", parts.scheme == "https"
    port = parts.port or (443 if secure else 80)
    connection = http.client.HTTPConnection(host, port)
    connection.default_port = 443 if secure else 80
    try:
        connection.sock = _connect(host, port, end)
        if secure:
            connection.sock = ssl.create_default_context().wrap_socket(connection.sock, server_hostname=host)
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        connection.request(
            method, quote(target, safe="%/?&=:;@+,$!*'()[]"), headers={"User-Agent": "holdover"}
        )
        with connection.getresponse() as response:
            return response.status, response.getheader("Location")
    finally:
        connection.close()


def _connect(host: str, port: int, end: float) -> socket.socket:
    """Connect to an address that was vetted: a second look-up could give another one."""
    addresses = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if any(map(forbidden, addresses)):
        raise Refused("it is a link-local or metadata address")
    errors: list[OSError] = []
    for address in addresses:
        if (left := end - time.monotonic()) <= 0:
            raise TimeoutError
        try:
            return socket.create_connection((address, port), left)
        except OSError as error:
            errors.append(error)
    raise next((error for error in errors if isinstance(error, ConnectionRefusedError)), errors[0])
