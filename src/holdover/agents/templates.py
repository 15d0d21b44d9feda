"""Slash commands that an agent records only as the text that they expand to.

Nothing marks such a prompt, so it is known by its template. What fills the gaps is the user's.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from holdover.lazy import pattern
from holdover.light import light_dataclass

DISTINCT = 20  # characters: a person may well type the words of a shorter template
LONGEST = 2**18

_FRONT_MATTER = pattern(r"(?s)\A---.*?\n---")
# Arguments, and what a command prints. Those with only space between them cannot be told apart.
_GAP = pattern(r"((?:(?:\$(?:ARGUMENTS|@|\d+|\{[\d@][^}\n]{0,500}\})|!`[^`]{1,2000}`)\s*)+)")


@light_dataclass
class Template:
    """`gaps` follow each of the `pieces` but the last."""

    name: str
    pieces: list[str]
    gaps: list[str]

    def arguments(self, prompt: str) -> str | None:
        """What the user gave the command. None if the prompt was not made from this template."""
        if not prompt.startswith(self.pieces[0]):
            return None
        at, given = len(self.pieces[0]), []
        for gap, piece in zip(self.gaps, self.pieces[1:], strict=True):
            end = prompt.find(piece, at) if piece else len(prompt)
            if end < 0:
                return None
            filling = prompt[at:end].strip()
            if "!`" not in gap and f":-{filling}}}" not in gap:  # neither output nor a default
                given.append(filling)
            at = end + len(piece)
        return " ".join(filter(None, dict.fromkeys([*given, prompt[at:].strip()])))


def parse(texts: Iterable[tuple[str, str]]) -> list[Template]:
    """From commands' names and texts. The longest come first, since one may begin as another does."""
    found = []
    for name, text in texts:
        parts = _GAP.split(_FRONT_MATTER.sub("", text.replace("\r\n", "\n")))
        found.append(Template(f"/{name}", [piece.strip() for piece in parts[::2]], parts[1::2]))
    return sorted((each for each in found if _length(each) >= DISTINCT), key=_length, reverse=True)


def _length(template: Template) -> int:
    return sum(map(len, template.pieces))


def in_folders(folders: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The names and texts of the Markdown files in these folders and below."""
    from pathlib import Path  # late: it is slow to load, and a hook seldom looks for templates

    for folder in map(Path, folders):
        for path in folder.rglob("*.md"):
            yield path.relative_to(folder).with_suffix("").as_posix(), text_in(str(path))


def text_in(path: str) -> str:
    """Empty if it is no file that can be read."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(LONGEST)
    except OSError:
        return ""
