"""Memories as a Markdown list. A comment after each keeps its kind and whether it is global."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import zip_longest

from holdover.keep.records import KINDS
from holdover.model import Memory

HEADING = "# Memories\n\n<!-- Written by `holdover memory export`, which replaces this file. -->\n"
_NOTE = re.compile(rf" <!-- ({'|'.join(KINDS)})(, global)?(, pinned)? -->$")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_CHECKBOX = re.compile(r"\[[ xX]\] ")
_ASIDE = re.compile(r"(?ms)\A---\n.*?\n---$|^<!--.*?(?:-->|\Z)|^(```|~~~).*?(?:^\1|\Z)")
_NOT_PROSE = re.compile(r"\||[-=*_ ]*$")
_HEADING = re.compile(r" {0,3}(#+) +(.*)")
_UNDERLINE = re.compile(r"=+ *$|-{2,} *$")
_BOLD = re.compile(r"(\*\*|__)[^*_]+\1:?$")
_SUMMARY = re.compile(r"(?i)<summary>(.*)</summary>")
_DETAILS = re.compile(r"(?i) *</?details\b[^>]*> *$")
_TAG = re.compile(r"</?\w+>")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:| ]+$")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_POINTING = re.compile(r"(?i)\b(?:following|these|below)\b")
LONGEST_LABEL = 60
SUMMARY_LEVEL, BOLD_LEVEL = 7, 8  # as headings, below the six of Markdown
# Words that turn round, or limit, whatever stands under them.
_TURNING = re.compile(
    r"""(?ix)\b(?:no|not|never|don[’']?ts?|avoid\w*|forbid\w*|bann?\w{0,2}|prohibit\w*|disallow\w*|den(?:y
    |ied)
    |anti-?\ ?pattern\w*|bad|wrong|mistakes?|pitfalls?|danger\w*|unsafe|stop|without|off[- ]limits
    |out\ of\ scope
    |deprecated|obsolete|outdated|old|former\w*|legacy|rejected|abandoned|examples?|ideas?|maybe|todo
    |only|except\w*|unless|if|when\w*|before|after|during|until|ask|approval|permission)\b|n[’']t\b|[❌🚫⛔]
    |^(?:on|in|for)\ """
)
# An item that says by itself whether it is an order, a ban or a fact.
_WHOLE = re.compile(
    r"(?i)\b(?:always|never|not|prefers?|must|should|is|are|uses|runs|lives|we|i|my|our)\b|n't\b"
)
# A heading of these words alone says nothing about the items under it.
_NEUTRAL_WORDS = """memories memory notes note rules rule preferences preference facts fact lessons
    corrections general conventions guidelines instructions project user my our the about me and team misc
    other overview context environment setup style code coding tools tooling testing tests git workflow
    commands important repository agents.md claude.md gemini.md memory.md user.md agent agents claude guide
    development architecture things to remember learned long-term for this of"""
_NEUTRAL = frozenset(_NEUTRAL_WORDS.split())


@dataclass
class Entry:
    """`project` is set if the entry itself names one."""

    text: str
    kind: str = "fact"
    is_global: bool = False
    project: str | None = None
    pinned: bool = False
    unfit: str | None = None  # why it is no memory


@dataclass
class _Block:
    """An item or a paragraph, with the headings and the lines that lead into it."""

    lines: list[str]
    leads: list[str]
    is_item: bool


def write(memories: list[Memory]) -> str:
    items = []
    for memory in memories:
        about = [memory.kind, "" if memory.project else "global", "pinned" if memory.pinned else ""]
        text = memory.text.replace("\n", "\n  ")
        items.append(f"- {text} <!-- {', '.join(filter(None, about))} -->\n")
        for later in memory.doubts:
            words = " ".join(later.replace("-->", "->").split())
            items.append(f'<!-- but later you said: "{words}" -->\n')
    return f"{HEADING}\n{''.join(items)}"


def read(text: str) -> list[Entry]:
    """Each list item and paragraph, after the words that lead into it: "Never do these: Force-push"."""
    entries = []
    for block in _blocks(_with_rows_as_items(_ASIDE.sub("", text).split("\n"))):
        own = "\n".join(block.lines).strip()
        if note := _NOTE.search(own):  # as exported, so it stands by itself
            entries.append(Entry(own[: note.start()], note[1], bool(note[2]), pinned=bool(note[3])))
        elif own and not _ends_open(own):
            leads = [_bare(lead) for lead in block.leads if _bears_on(_bare(lead), own)]
            entries.append(Entry(": ".join([*leads, own]), unfit=_why_unfit([*block.leads, own])))
    return entries


def _why_unfit(parts: list[str]) -> str | None:
    if any(part.startswith("~~") for part in parts):
        return "it is struck out"
    return "it is a to-do" if any(map(_CHECKBOX.match, parts)) else None


def _with_rows_as_items(lines: list[str]) -> list[str]:
    """A table's row says nothing without the heads of its columns: "Do: return early; Don't: nest"."""
    result = []
    heads: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if "|" not in line:
            heads = []
            result.append(line)
        elif _TABLE_RULE.match(following):
            heads = _cells(line)
        elif not heads:
            result.append(line)
        elif not _TABLE_RULE.match(line):
            filled = [(head, cell) for head, cell in zip_longest(heads, _cells(line), fillvalue="") if cell]
            result.append("- " + "; ".join(f"{head}: {cell}" if head else cell for head, cell in filled))
    return result


def _cells(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(line.strip().strip("|"))]


def _blocks(lines: list[str]) -> list[_Block]:
    blocks: list[_Block] = []
    headings: dict[int, str] = {}  # by their level
    lead: list[str] = []
    last: _Block | None = None  # since the last heading
    joining = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        item = _ITEM.match(line.lstrip())
        if last and last.is_item and joining and line.startswith("  "):
            last.lines.append(line[2:].rstrip())
        elif heading := _heading(line, following):
            level, words = heading
            headings = {above: text for above, text in headings.items() if above < level} | {level: words}
            lead, last, joining = [], None, False
        elif _NOT_PROSE.match(line):
            joining = bool(last and last.is_item and following.startswith("  "))
        elif (
            last
            and joining
            and not (item or _ends_open(last.lines[-1]) or (last.is_item and _ends_open(line)))
        ):
            last.lines[-1] += f" {line.strip()}"
        else:
            if last and _leads_in(last, to_item=bool(item)):
                lead = blocks.pop().lines
            elif not item and (_ends_open(line) or (last and last.is_item)):
                lead = []
            text = line.strip()[item.end() if item else 0 :]
            last, joining = _Block([text], [*headings.values(), *lead], bool(item)), True
            blocks.append(last)
    return blocks


def _heading(line: str, following: str) -> tuple[int, str] | None:
    if marked := _HEADING.match(line):
        return len(marked[1]), marked[2]
    if summary := _SUMMARY.search(line):
        return SUMMARY_LEVEL, _TAG.sub("", summary[1])
    if _DETAILS.match(line):
        return SUMMARY_LEVEL, ""
    if line.strip() and _UNDERLINE.match(following) and not _ITEM.match(line) and not _NOT_PROSE.match(line):
        return 1 if following[0] == "=" else 2, line
    is_bold_label = _BOLD.match(line.rstrip()) and not line.rstrip("*_ ").endswith(".")
    return (BOLD_LEVEL, line) if is_bold_label else None


def _leads_in(block: _Block, *, to_item: bool) -> bool:
    """Whether what follows may complete these words."""
    text = block.lines[0]
    if len(block.lines) > 1:
        return False
    if _ends_open(text):
        return True
    is_label = len(text) <= LONGEST_LABEL and not text.endswith(".") and _TURNING.search(text)
    return to_item and not block.is_item and bool(is_label or _POINTING.search(text))


def _ends_open(line: str) -> bool:
    return line.rstrip("*_ ").endswith((":", "："))


def _bare(lead: str) -> str:
    return lead.replace("**", "").strip("#_ ").rstrip(":：. ")


def _bears_on(lead: str, item: str) -> bool:
    """In doubt it does: a heading in another language may be a ban too."""
    if _NEUTRAL.issuperset(lead.lower().replace("&", " ").split()):
        return False
    return bool(_TURNING.search(lead)) or not _WHOLE.search(item)
