"""Secrets in URLs: the password, a token in the user's place, a webhook's path, a signature."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.redact.values import Spans, is_placeholder, is_random

_URL = pattern(r"""://((?:[^\s"`:]+|:(?!//))+)""")
_PORT = pattern(r"(?:\d{1,5}|\$\{?\w+\}?)(?:[/?,')]|$)")
_WEBHOOK = pattern(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/\w+/\w+"
    r"|(?:\w+\.)?discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+"
    r"|[\w.-]{1,80}\.office(?:365)?\.com/webhook\w*/[\w@-]+/IncomingWebhook"
    r"|hooks\.zapier\.com/hooks/catch/\d+|maker\.ifttt\.com/[\w/]{1,80}/key"
    r"|open\.(?:feishu\.cn|larksuite\.com)/open-apis/bot/v2/hook|hook\.[\w.]{0,10}make\.com"
    r"|api\.(?:netlify\.com/build_hooks|vercel\.com/v1/integrations/deploy)|hc-ping\.com"
    r"|[\w.:-]{1,80}/(?:hooks|api/webhook)(?=/[A-Za-z0-9]{24}))/([\w/-]{6,})"
)
_WEBHOOK_HINTS = ("hook", "ifttt", "vercel", "hc-ping")
_SIGNATURE = pattern(
    r"(?i)[?&;](?:sig|(?:x-amz-|x-goog-)?signature|code|jwt|j?session_?(?:id)?)=([\w%+/=.~-]{16,})"
)
_EXAMPLES = ("user:password@", "username:password@", "user:pass@")
_GO_DSN = pattern(r"""[\w.-]:([^\s"`]+)$""")


def find(text: str) -> Spans:
    for match in _URL.finditer(text):
        url, at = match[1], match.start(1)
        if "@" in url:
            start, end = _credential(url[:2000])
            if end > start and not is_placeholder(url[start:end]) and not url.startswith(_EXAMPLES):
                yield at + start, at + end
        if any(hint in url for hint in _WEBHOOK_HINTS) and (hook := _WEBHOOK.match(url)):
            yield at + hook.start(1), at + hook.end(1)
        if "?" in url:
            for field in _SIGNATURE.finditer(url):
                if is_random(field[1]):
                    yield at + field.start(1), at + field.end(1)


def _credential(url: str) -> tuple[int, int]:
    user, colon, rest = url.partition(":")
    if not colon or "@" not in rest or any(mark in user for mark in "/?[") or _PORT.match(rest):
        user = url.partition("@")[0]
        return (0, len(user)) if len(user) >= 16 and user.isalnum() and is_random(user) else (0, 0)
    # A password may hold "@" and "/" unescaped, but a path ("/@scope", "/pkg@1") or a query may hold "@" too.
    end = rest.index("@")
    while (later := rest.find("@", end + 1)) >= 0:
        host, slash, path = rest[end + 1 : later].partition("/")
        if slash and ("." in host or ":" in host or "=" in path or not path):
            break
        end = later
    if rest[:end] in ("", "x-oauth-basic") and is_random(user):
        return 0, len(user)
    return len(user) + 1, len(user) + 1 + end


def find_without_scheme(text: str) -> Spans:
    """Go's MySQL form, `user:password@tcp(host)/db`."""
    at = text.find("@tcp(")
    while at >= 0:
        match = _GO_DSN.search(text, max(0, at - 100), at)
        if match and not match[1].startswith("//") and not is_placeholder(match[1]):
            yield match.span(1)
        at = text.find("@tcp(", at + 1)
