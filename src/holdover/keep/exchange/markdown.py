"""Memories as a Markdown list. A comment after each keeps its kind and whether it is global."""

from __future__ import annotations

import re

from holdover.keep.records import KINDS, Memory
from holdover.record import Record

HEADING = "# Memories\n\n<!-- Written by `holdover memory export`, which replaces this file. -->\n"
_NOTE = re.compile(rf" <!-- ({'|'.join(KINDS)})(, global)? -->$")
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])\s+")
_ASIDE = re.compile(r"(?ms)\A---\n.*?\n---$|^<!--.*?(?:-->|\Z)|^(```|~~~).*?(?:^\1|\Z)")
_NOT_PROSE = re.compile(r"#+ |\||[-=*_ ]*$")


class Entry(Record):
    """`project` is set if the entry itself names one."""

    text: str
    kind: str = "fact"
    is_global: bool = False
    project: str | None = None


def write(memories: list[Memory]) -> str:
    items = (
        f"- {memory.text}".replace("\n", "\n  ")
        + f" <!-- {memory.kind}{', global' * (not memory.project)} -->\n"
        for memory in memories
    )
    return f"{HEADING}\n{''.join(items)}"


def read(text: str) -> list[Entry]:
    """Each list item and paragraph. Headings, tables, code blocks and a line that leads into them are not."""
    blocks: list[list[str]] = []
    listed = joining = False
    for line in _ASIDE.sub("", text).split("\n"):
        if listed and line.startswith("  "):
            blocks[-1].append(line[2:].rstrip())
        elif _NOT_PROSE.match(line):
            listed = joining = False
        elif item := _ITEM.match(line):
            blocks.append([line[item.end() :].rstrip()])
            listed = joining = True
        elif joining:
            blocks[-1][-1] += f" {line.strip()}"
        else:
            blocks.append([line.strip()])
            joining = True
    return [_entry(text) for block in blocks if (text := "\n".join(block).strip()) and not text.endswith(":")]


def _entry(text: str) -> Entry:
    note = _NOTE.search(text)
    return Entry(text[: note.start()], note[1], bool(note[2])) if note else Entry(text)
