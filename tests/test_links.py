"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    for token in tokens(page):
        for child in token.children or ():
            if target := child.attrGet("href") or child.attrGet("src"):
                yield target


def anchors(page):
    """As GitHub makes them from the headings."""
    found = []
    for opening, inline in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(child.content for child in inline.children)
            found.append(re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))
    return found


def resolves(page, link):
    parts = urlsplit(link)
    target = page.parent / unquote(parts.path) if parts.path else page
    return target.exists() and (not parts.fragment or unquote(parts.fragment) in anchors(target))


def test_every_relative_link_resolves():
    relative = [(page, link) for page in PAGES for link in links(page) if not urlsplit(link).scheme]
    assert relative
    broken = [f"{page.name}: {link}" for page, link in relative if not resolves(page, link)]
    assert not broken, "\n".join(broken)
