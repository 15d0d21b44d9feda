"""The parts of a query that must match exactly: paths, addresses, commits, issues, errors and quotations."""

from __future__ import annotations

from holdover.find.search.vocabulary import STOP
from holdover.find.search.words import tokens
from holdover.lazy import pattern
from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Kind = Literal["phrase", "name", "path", "url", "host", "commit", "issue"]

MOST = 8
SHORT_COMMIT = 7
VERBATIM_WORDS = 4
_QUOTED = pattern(r"""["“„«「`]([^"“”«»「」`]+)["”“»」`]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")
_ERROR = pattern(r"(?i)\b(?:\w*(?:error|exception)|fatal|panic|warning)(?:\[\w+\])?: +\S+ +\S.*")
_ISSUE = pattern(r"(?i)(?:#|\b(?:pr|mr|issue|pull request|ticket) ?#?)(\d{1,7})\b")
_FILE_LINE = pattern(r"(?::\d+){1,2}$")
_ISSUE_IN_TEXT = (
    r"(?:#|\b(?:pr|mr|issues?|pulls?|pull request|merge_requests|ticket)(?: [a-z]+ |[ /-]))%s(?!\w)"
)


class Anchor(Record):
    """`given` is the user's spelling. `nearest` stands in if no session has this one: a URL's site, say.

    An anchor that is not `firm` is only a guess that the user is quoting.
    """

    kind: Kind
    text: str
    given: str
    firm: bool = True
    nearest: Anchor | None = None

    def find(self, text: str) -> tuple[int, int] | None:
        """Where it first stands in `text`, whole: not as a part of a longer name."""
        import re

        found = re.search(self._expression(), text, re.IGNORECASE)
        return found.span() if found else None

    def _expression(self) -> str:
        from re import escape

        if self.kind == "issue":
            return _ISSUE_IN_TEXT % self.text
        if self.kind == "commit":  # either one may be the shorter
            rest = "".join(f"(?:{digit}|\\b)" for digit in self.text[SHORT_COMMIT:])
            return rf"\b{self.text[:SHORT_COMMIT]}{rest}[0-9a-f]*\b"
        if self.kind == "phrase":
            body = r"[\s`*]+".join(map(escape, self.text.replace("`", "").split()))
            return rf"(?<![a-z0-9]){body}(?![a-z0-9])"
        body = r"[/\\]".join(map(escape, self.text.replace("\\", "/").split("/")))
        before = r"(?<![a-z0-9_-])(?<![a-z0-9]\.)(?:www\.)?" if self.text[0].isalnum() else r"(?<![a-z0-9_])"
        return rf"{before}{body}(?:\.git)?(?![a-z0-9_]|[.-][a-z0-9])"


def extract(text: str, home: str) -> list[Anchor]:
    found = []
    if any(mark in text for mark in "\"“„«「`'‘"):
        quoted = [(match[1] or match[2]).strip() for match in _QUOTED.finditer(text)]
        found += [_shaped(words, home) or Anchor("phrase", words, words) for words in quoted]
    if _is_spaced_path(text):
        return [anchor] if (anchor := _shaped(text, home)) else []
    for chunk in text.split():
        if not chunk.isalpha() and not any(chunk.strip("\"'`") in anchor.given for anchor in found):
            found += filter(None, (_shaped(piece, home) for piece in _ascii_runs(chunk)))
    if any(map(str.isdigit, text)):
        found += [Anchor("issue", match[1], match[0]) for match in _ISSUE.finditer(text)]
    if ": " in text:
        found += [Anchor("phrase", match[0].strip(), match[0], firm=False) for match in _ERROR.finditer(text)]
    if len(text.split()) >= VERBATIM_WORDS:
        found.append(Anchor("phrase", text.rstrip(".?!"), text, firm=False))
    return list({anchor.text.lower(): anchor for anchor in found[::-1] if tokens(anchor.text)}.values())[
        ::-1
    ][:MOST]


def _is_spaced_path(text: str) -> bool:
    """A whole query such as `~/Desktop/Screenshot 2026-03-01 at 10.02.png`."""
    last = text.rpartition(" ")[2]
    return _is_rooted(text) and " " in text and "." not in text.partition(" ")[0][-5:] and "." in last[-5:-1]


def _is_rooted(text: str) -> bool:
    return text.startswith(("/", "~/", "~\\", "\\\\")) or text[1:3] in (":\\", ":/")


def _ascii_runs(chunk: str) -> list[str]:
    """Unspaced text can run right up to a name."""
    if chunk.isascii() or _is_rooted(chunk):
        return [chunk]
    return "".join(" " if "\u3000" <= c <= "\uffef" else c for c in chunk).split()


def _shaped(chunk: str, home: str) -> Anchor | None:
    given = text = chunk.lstrip("([{<\"'`“‘@*").rstrip(".,;:!?)]}>\"'`”’*").removesuffix("'s")
    words = tokens(text.lower())
    if not words or (" " in text and not _is_rooted(text)):
        return None
    if text.startswith("file://"):
        from urllib.parse import unquote

        text = unquote(text[7:])
    elif "://" in text or text.startswith("git@"):
        return _address(text)
    if _is_rooted(text) or text.startswith(("./", "../")):
        text = _FILE_LINE.sub("", home + text[1:] if text[0] == "~" else text).rstrip("/\\")
        while text.startswith(("./", "../")):
            text = text.partition("/")[2]
        name = text.replace("\\", "/").rpartition("/")[2]
        nearest = Anchor("name", name, name) if name != text and tokens(name) else None
        return Anchor("path", text, given, nearest=nearest)
    if len(words) == 1 and text.isalnum():
        is_commit = SHORT_COMMIT <= len(text) <= 64 and not words[0].strip("0123456789abcdef")
        return (
            Anchor("commit", words[0], given)
            if is_commit and not text.isalpha() and not text.isdigit()
            else None
        )
    if all(word in STOP or len(word) == 1 for word in words) and not text.endswith((".c", ".h")):
        return None  # "and/or", "e.g."
    if text.replace(".", "", 1).replace(",", "").replace("/", "").replace("-", "").replace(":", "").isdigit():
        return None  # an amount, a date or a time
    if "." in text or "/" in text or "\\" in text:
        text = _FILE_LINE.sub("", text) if text.partition(":")[0].count(".") == 1 and ":" in text else text
        name = text.rstrip("/").removeprefix("www.")
        return Anchor("name", name, given, firm="." in text)
    if "_" in text or ":" in text or text.count("-") > 1 or ("-" in text and text[-1].isdigit()):
        return Anchor("name", text, given, firm=text[0].isupper() and text[-1].isdigit())
    return None


def _address(url: str) -> Anchor | None:
    """Without its scheme, credentials, query and fragment, which may all differ."""
    rest = url.partition("://")[2] or url.replace(":", "/", 1)
    host, _, path = rest.partition("#")[0].partition("?")[0].partition("/")
    host, path = host.rpartition("@")[2].removeprefix("www."), path.rstrip("/").removesuffix(".git")
    if not tokens(host):
        return None
    site = Anchor("host", host, host)
    if not path:
        return site.replace(given=url)
    # Another issue or page number on the same site is not near.
    return Anchor("url", f"{host}/{path}", url, nearest=None if path[-1].isdigit() else site)
