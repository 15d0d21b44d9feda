"""Transcript text as HTML. Nothing else in the page may mark text as safe."""

import html
import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_all_lexers, get_lexer_by_name

from holdover.find.search.words import lowered, places

LONGEST_MARKDOWN = 40_000
LONGEST_CODE = 8_000  # some lexers take quadratic time
# What is quoted is passed over: a commit's subject may end on the number of a pull request.
_CITATION = re.compile(r'`[^`]*`|"[^"]*"|(?<=\()#(\d{1,9})(?=\))')
_TAG = re.compile(r"(<[^>]*>)")
MOST_MARKS = 500  # of one word in one piece of text


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "file:", "/", ".")) or ":" not in url


def _link_open(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Only an address on the web is a link. Agents also link to files, which this server does not have."""
    target = str(tokens[index].attrs["href"])
    if target.lower().startswith(("http://", "https://")):
        return (
            f'<a href="{escape(target)}" title="{escape(target)}" target="_blank" rel="noopener noreferrer">'
        )
    return f'<a title="{escape(target)}">'


@cache
def _parser() -> MarkdownIt:
    options = {"html": False, "breaks": True, "highlight": lambda text, name, _: str(code(text, name))}
    parser = _Markdown("js-default", options).disable("image")
    parser.add_render_rule("link_open", _link_open)
    for cell in ("th", "td"):  # their alignment would be an inline style
        parser.add_render_rule(f"{cell}_open", lambda _, tokens, index, *__: f"<{tokens[index].tag}>")
    return parser


@cache
def _languages() -> frozenset[str]:
    return frozenset(alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases) - {"raw"}


@lru_cache(512)
def markdown(text: str) -> Markup:
    if len(text) > LONGEST_MARKDOWN:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_parser().render(text))


@lru_cache(512)
def code(text: str, language: str) -> Markup:
    if len(text) > LONGEST_CODE or language.lower() not in _languages():
        return escape(text)
    return Markup(pygments.highlight(text, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))


def inline(text: str) -> Markup:
    """One line, in which only `code` is marked."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in enumerate(parts))


def citing(text: str, address: str, last: int) -> Markup:
    """One line, in which each `(#N)` links to that event of the session at `address`."""
    parts, done = [], 0
    for found in _CITATION.finditer(text):
        if found[1] and int(found[1]) <= last:
            link = Markup('<a class="cite" href="{0}&amp;at={1}">#{1}</a>').format(address, found[1])
            parts += [inline(text[done : found.start()]), link]
            done = found.end()
    return Markup().join([*parts, inline(text[done:])])


def highlighted(text: str, words: Collection[str]) -> Markup:
    """One line, without Markdown's marks."""
    return _with_marks(text.replace("**", "").replace("`", ""), words)


def marked(drawn: Markup, words: Collection[str]) -> Markup:
    """HTML that a template has drawn, with these words marked between its tags."""
    if not words:
        return drawn
    pieces = enumerate(_TAG.split(str(escape(drawn))))
    return Markup().join(Markup(p) if n % 2 else _with_marks(html.unescape(p), words) for n, p in pieces)


def _with_marks(text: str, words: Collection[str]) -> Markup:
    lower, parts, done = lowered(text), [], 0
    found = (place for word in words for place in places(word, text, lower, MOST_MARKS))
    for start, end in sorted(found, key=lambda place: (place[0], -place[1])):
        if start >= done:
            parts += [text[done:start], Markup("<mark>{}</mark>").format(text[start:end])]
            done = end
    return Markup().join([*parts, text[done:]])
