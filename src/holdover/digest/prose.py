"""Markdown text as a sequence of sentences, each with its place and the kind of block that it stands in."""

from __future__ import annotations

import re
from functools import lru_cache

from holdover.lazy import pattern
from holdover.rules import Rule, any_of

LONGEST_TEXT = 30_000
LONGEST_PIECE = 260

_ITEM = pattern(r"(\s*)(?:[-*+•]|\*{0,2}(?:\d{1,2}|[A-Da-d])[.)]\*{0,2})\s+(?=\S)")
_BOLD_LINE = pattern(r"\*\*[^*]{1,100}\*\*:?(?: ?\([^)]{1,60}\))?:?$")
# It opens with a set of characters, so that the search skips to them. A group ends where a sentence does.
# Code is passed over, and so is a quotation after which the sentence goes on.
_BREAK = pattern(
    r"[`\"“.!?؟。！？](?:(?<=`)[^`]*`|(?<=[\"“])\w[^\"”`]{0,200}[\"”](?=,? [a-z]|[?.])|(?<=[。！？])()"
    r"|(?<![`\"“])(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\betc.)(?<!\..)([*_)\"'”]*)\s+(?=\S))"
)
_LITERAL = pattern(
    r"`[^`]*`|\bhttps?://[^\s)?]*\?[^\s)]+|\bhttps?://[^\s)]*[^\s).,?!]|\"(?![ ,])[^\"]{8,}\"|“[^”]{8,}”"
)
_MACHINE_STARTS = (*"$❯➜%>|│├└⎿⏺✓✗×@+{}<[", "---", "===", 'File "', "Traceback")
_MACHINE = any_of(
    Rule(
        "a numbered line of a listing or a diff",
        r"^\d+\s*[|+-]",
        ("12 | total = 0",),
        rejects=("12 tests fail",),
    ),
    Rule("a log's time", r"^(?:\d\d:\d\d|\d{4}-\d\d-\d\d)", ("12:00:01 started",)),
    Rule(
        "a place in a file",
        r"^(?:at \S+[(:]|\S+\.\w+:\d+)",
        ("at total(cart.js)", "cart.py:12"),
        rejects=("at least it runs",),
    ),
    Rule("a shell's prompt", r"^\S+@\S+.*[%$] ", ("dana@box shop % pytest",)),
    Rule("code", r"[{};\\]$| :?= ", ("return total;", "total := 0"), rejects=("it works; ship it",)),
)


class Sentence:
    """`kind` is text, item, heading, row (of a table), quote or code. `block` counts paragraphs and items.

    `bare` is its text without list and heading marks or emphasis, and `own_words` is that in lower case, with
    code, addresses and quotations blanked out.
    """

    __slots__ = ("bare", "block", "depth", "first", "is_prose", "kind", "own_words", "place", "text")

    def __init__(self, text: str, kind: str, place: int, block: int, first: bool, depth: int) -> None:
        self.text = text
        self.kind = kind
        self.place = place
        self.block = block
        self.first = first
        self.depth = depth
        self.is_prose = kind in ("text", "item", "heading")
        item = _item(text) if first and kind in ("item", "heading") else None
        self.bare = words = text[item.end() if item else 0 :].lstrip("# ").replace("**", "").strip(" _*")
        if "`" in words or '"' in words or "“" in words or "://" in words:
            words = _LITERAL.sub("x", words)
        self.own_words = words.lower().replace("’", "'")

    @property
    def verbatim(self) -> str:
        """Without its marks, as far as that leaves it word for word."""
        return self.bare if self.bare in self.text else self.text


@lru_cache(maxsize=16)
def sentences(text: str) -> tuple[Sentence, ...]:
    if len(text) > LONGEST_TEXT:
        half = LONGEST_TEXT // 2
        fence = "```\n" if text.count("```", half, -half) % 2 else ""
        text = f"{text[:half]}\n> …\n{fence}{text[-half:].partition(chr(10))[2] or text[-half:]}"
    found: list[Sentence] = []
    for block, (kind, depth, content) in enumerate(_blocks(text)):
        parts = _split(content) if kind in ("text", "item") else [content]
        for number, part in enumerate(parts):
            found.append(Sentence(" ".join(part.split()), kind, len(found), block, number == 0, depth))
    return tuple(found)


def _item(line: str) -> re.Match[str] | None:
    """The mark that opens a list's item. A line that opens with a word has none."""
    return None if line[:2].isalpha() else _ITEM.match(line)


def _blocks(text: str) -> list[tuple[str, int, str]]:
    blocks: list[tuple[str, int, str]] = []
    fence, wrapped = "", False
    for line in text.split("\n"):
        content, indent = line.strip(), len(line) - len(line.lstrip())
        may_join, wrapped = wrapped, False
        in_list = bool(blocks) and (blocks[-1][0] == "item" or blocks[-1][1] > 0)
        if fence:
            fence = "" if content.startswith(fence) and not content.strip(fence[0]) else fence
            blocks.append(("code", 0, content))
        elif content.startswith(("```", "~~~", '"""')) and content.count(content[:3]) == 1:
            fence = content[:3]
            blocks.append(("code", 0, content))
        elif not content:
            continue
        elif content[0] == "|" and content[-1] == "|":
            blocks.append(("row" if content.strip("|-: ") else "code", 0, content))
        elif content[0] == ">":
            blocks.append(("quote", 0, content))
        elif not content.strip("-=*_ "):
            blocks.append(("code", 0, content))
        elif content.lstrip("#")[:1] == " " or (content[0] == "*" and _BOLD_LINE.match(content)):
            blocks.append(("heading", 0, content))
        elif _item(line):
            blocks.append(("item", min(indent // 2, 2), content))
        elif indent >= 2 and blocks and not in_list and not content.endswith((".", "?")):
            blocks.append(("code", 0, content))
        elif may_join and content[0].islower():
            blocks[-1] = (blocks[-1][0], blocks[-1][1], f"{blocks[-1][2]} {content}")
        else:
            blocks.append(("text", int(indent > 1 and in_list), content))
        wrapped = blocks[-1][0] in ("text", "item") and len(content) > 55 and content[-1].isalpha()
    return blocks


def _split(content: str) -> list[str]:
    inner = content[:-1]
    if content.isascii() and not ("." in inner or "?" in inner or "!" in inner):
        return [content]
    item = _item(content)
    parts, start = [], 0
    for match in _BREAK.finditer(content, item.end() if item else 0):
        if match.lastindex:
            parts.append(content[start : match.end(match.lastindex)])
            start = match.end()
    return [*parts, content[start:]] if content[start:].strip() else parts


def looks_pasted(sentence: Sentence) -> bool:
    """Whether a line of a prompt is program output or code, rather than something that a person wrote."""
    if not sentence.is_prose:
        return True
    words = sentence.own_words
    letters = sum(map(str.isalpha, words)) + words.count(" ")
    start = sentence.bare[:300]
    return start.startswith(_MACHINE_STARTS) or letters < 0.6 * len(words) or bool(_MACHINE.search(start))


def clip(text: str, most: int = LONGEST_PIECE) -> str:
    """The start of an overlong sentence, cut at a clause if there is one, or else between words."""
    most += sum(len(link.partition(")")[0]) for link in text[: 2 * most].split("](")[1:])  # not printed
    if len(text) <= most:
        return text
    cut = max(text.rfind(mark, most // 2, most) for mark in (", ", "; ", " — ", " - ", ": ", "，"))
    if cut < 0:
        cut = text.rfind(" ", most // 2, most)
    return text[: cut if cut > 0 else most - 1].rstrip() + "…"
