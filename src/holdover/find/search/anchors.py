"""The parts of a query that must match exactly: paths, addresses, commits, issues, errors and quotations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from holdover.find.search.words import tokens
from holdover.lazy import pattern
from holdover.light import light_dataclass
from holdover.vocabulary import STOP

Kind = Literal["phrase", "name", "path", "url", "host", "commit", "issue"]

MOST = 8
SHORT_COMMIT = 7
VERBATIM_WORDS = 4
_PASTED = (": ", "\t", "FAIL ", "FAILED ", "ERROR ")  # these show that fewer words are a program's
_QUOTED = pattern(r"""["“„«「`]([^"“”«»「」`]+)["”“»」`]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")
_ERROR = pattern(r"(?i)\b(?:\w*(?:error|exception)|fatal|panic|warning)(?:\[\w+\])?: +\S+ +\S.*")
_ISSUE = pattern(r"(?i)(?:#|\b(?:pr|mr|issue|pull request|ticket) ?#?)(\d{1,7})\b")
_FILE_LINE = pattern(r"(?::\d+){1,2}$")
_ISSUE_IN_TEXT = (
    r"(?:#|\b(?:pr|mr|issues?|pulls?|pull request|merge_requests|ticket)(?: [a-z]+ |[ /-]))%s(?!\w)"
)


@light_dataclass
class Anchor:
    """`given` is the user's spelling. `nearest` stands in if no session has this one: a URL's site, say.

    An anchor that is not `firm` is only a guess that the user is quoting. The boldest such guess
    `is_sentence`: the whole query, as a phrase.
    """

    kind: Kind
    text: str
    given: str
    firm: bool = True
    nearest: Anchor | None = None
    is_sentence: bool = False

    def find(self, text: str) -> tuple[int, int] | None:
        """Where it first stands in `text`, whole: not as a part of a longer name."""
        found = re.search(self._expression(), text, re.IGNORECASE)
        return found.span() if found else None

    def _expression(self) -> str:
        if self.kind == "issue":
            return _ISSUE_IN_TEXT % self.text
        if self.kind == "commit":  # either one may be the shorter
            rest = "".join(f"(?:{digit}|\\b)" for digit in self.text[SHORT_COMMIT:])
            return rf"\b{self.text[:SHORT_COMMIT]}{rest}[0-9a-f]*\b"
        if self.kind == "phrase":
            words = filter(None, (word.strip("`") for word in self.text.split()))
            body = r"[\s`*]+".join(re.escape(word).replace("`", "`?") for word in words)
            return rf"(?<![a-z0-9]){body}(?![a-z0-9])"
        body = r"[/\\]".join(map(re.escape, self.text.replace("\\", "/").split("/")))
        before = r"(?<![a-z0-9_-])(?<![a-z0-9]\.)(?:www\.)?" if self.text[0].isalnum() else r"(?<![a-z0-9_])"
        return rf"{before}{body}(?:\.git)?(?![a-z0-9_]|[.-][a-z0-9])"


def extract(text: str, home: str) -> list[Anchor]:
    distinct: dict[str, Anchor] = {}
    for anchor in _anchors(text, home):
        if anchor and tokens(anchor.text):
            distinct.setdefault(anchor.text.lower(), anchor)
    found = list(distinct.values())
    return found[: MOST - 1] + found[MOST - 1 :][-1:]  # the last may be the whole query, which says most


def _anchors(text: str, home: str) -> Iterator[Anchor | None]:
    """Each pattern is compiled only for a text that could match it."""
    if _is_spaced_path(text):
        yield _shaped(text, home)
        return
    unquoted = text
    if any(mark in text for mark in "\"“„«「`'‘"):
        for match in _QUOTED.finditer(text):
            quoted = (match[1] or match[2]).strip()
            shaped = _shaped(quoted, home)
            yield replace(shaped, firm=True) if shaped else Anchor("phrase", quoted, quoted)
        unquoted = _QUOTED.sub(" ", text)
    for chunk in unquoted.split():
        yield from (_shaped(piece, home) for piece in _ascii_runs(chunk) if not piece.isalpha())
    if any(map(str.isdigit, text)):
        yield from (Anchor("issue", match[1], match[0]) for match in _ISSUE.finditer(text))
    if ": " in text:
        yield from (Anchor("phrase", match[0], match[0], firm=False) for match in _ERROR.finditer(text))
    if len(text.split()) >= VERBATIM_WORDS or any(mark in text for mark in _PASTED):
        yield Anchor("phrase", text.rstrip(".?!"), text, firm=False, is_sentence=True)


def _is_spaced_path(text: str) -> bool:
    """A whole query such as `~/Desktop/Screenshot 2026-03-01 at 10.02.png`, rather than a path and words."""
    first, *rest = text.split(" ")
    if not rest or not _is_rooted(text) or "." in first[-5:] or ": " in text:
        return False
    return "." in rest[-1][-5:-1] and STOP.intersection(rest) <= {"at", "from", "of"}


def _is_rooted(text: str) -> bool:
    return text.startswith(("/", "~/", "~\\", "\\\\")) or text[1:3] in (":\\", ":/")


def _ascii_runs(chunk: str) -> list[str]:
    """Unspaced text can run right up to a name."""
    if chunk.isascii() or _is_rooted(chunk):
        return [chunk]
    return "".join(" " if "\u3000" <= c <= "\uffef" else c for c in chunk).split()


def _shaped(chunk: str, home: str) -> Anchor | None:
    """The anchor that a piece of the query is, going by its shape."""
    text = chunk.lstrip("([{<\"'`“‘@*").rstrip(".,;:!?)]}>\"'`”’*").removesuffix("'s")
    if text.startswith("file://"):
        from urllib.parse import unquote  # late: it is slow to load, and few queries hold such a URL

        return _path(unquote(text[7:]), home)
    if _is_rooted(text) or text.startswith(("./", "../")):
        return _path(text, home)
    if " " in text:
        return None
    if "://" in text or text.startswith("git@"):
        return _address(text)
    if SHORT_COMMIT <= len(text) <= 64 and not text.lower().strip("0123456789abcdef") and not text.isalpha():
        return Anchor("commit", text.lower(), text, firm=not text.isdigit())
    return _name(text)


def _path(given: str, home: str) -> Anchor:
    text = _FILE_LINE.sub("", home + given[1:] if given.startswith("~") else given).rstrip("/\\")
    while text.startswith(("./", "../")):
        text = text.partition("/")[2]
    name = text.replace("\\", "/").rpartition("/")[2]
    nearest = Anchor("name", name, name) if name != text and tokens(name) else None
    return Anchor("path", text, given, nearest=nearest)


def _name(given: str) -> Anchor | None:
    """A file name, a domain, a branch, a ticket or an identifier."""
    words = tokens(given.lower())
    if all(word in STOP or len(word) == 1 for word in words) and not given.endswith((".c", ".h")):
        return None  # "and/or", "e.g."
    if all(map(str.isdigit, words)) and given.count(".") < 2:
        return None  # an amount, a date or a time, unlike a version or an IP address
    if any(mark in given for mark in "./\\"):
        is_file_line = ":" in given and given.partition(":")[0].count(".") == 1
        text = _FILE_LINE.sub("", given) if is_file_line else given
        return Anchor("name", text.rstrip("/").removeprefix("www."), given, firm="." in text)
    if "_" in given or ":" in given or given.count("-") > 1 or ("-" in given and given[-1].isdigit()):
        return Anchor("name", given, given, firm=given[0].isupper() and given[-1].isdigit())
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
        return replace(site, given=url)
    # Another issue or page number on the same site is not near.
    return Anchor("url", f"{host}/{path}", url, nearest=None if path[-1].isdigit() else site)
