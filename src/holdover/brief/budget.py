"""Fitting rows of text into a budget, most important first."""

from __future__ import annotations

from collections.abc import Callable, Sequence

DEFAULT_BUDGET = 600  # tokens
CHARACTERS_PER_TOKEN = 4
ESSENTIAL = 8  # a row of this priority or better is cut short rather than left out
_LEFT_OUT = "Left out to fit the budget: "


class Row:
    """One line that can grow. `priorities[n]` (lower comes first) is that of its form `words(n + 1)`.

    A `heading` is printed once, before the first of its rows that is shown. `name` is how the row is
    referred to if it is left out. It is shown only with the row that it `needs`, if there is one.
    """

    __slots__ = ("heading", "level", "name", "needs", "priorities", "text", "words")

    def __init__(
        self, heading: str, name: str, priorities: Sequence[float], words: Callable[[int], str]
    ) -> None:
        self.heading = heading
        self.name = name
        self.priorities = priorities
        self.words = words
        self.needs: Row | None = None
        self.level = 0
        self.text = ""

    def size(self) -> int:
        """The characters that its first form takes, with its heading."""
        return len(self.heading) + len(self.words(1)) + 3


def fixed(heading: str, name: str, priority: float, text: str) -> Row:
    return Row(heading, name, [priority], lambda _: text)


def fit(rows: list[Row], tokens: int) -> str:
    most = tokens * CHARACTERS_PER_TOKEN
    reserved = 0
    # Saying what was left out takes room, which may leave more out.
    while True:
        _fill(rows, most - reserved)
        missing = list(
            dict.fromkeys(row.name for row in rows if row.name and row.priorities and not row.level)
        )
        note = f"\n\n{_LEFT_OUT}{', '.join(missing)}." if missing else ""
        if len(note) > most // 5:
            note = "\n\nMore was left out to fit the budget." if most >= 200 else ""
        text = _join(rows) + note
        if len(text) <= most or len(note) <= reserved:
            return text if 0 < len(text) <= most else text[: most - 1] + "…"
        reserved = len(note)


def _fill(rows: list[Row], room: int) -> None:
    for row in rows:
        row.level, row.text = 0, ""
    steps = sorted(
        (priority, index, level)
        for index, row in enumerate(rows)
        for level, priority in enumerate(row.priorities, 1)
    )
    headings: set[str] = set()
    for priority, index, level in steps:
        row = rows[index]
        if row.level != level - 1 or (row.needs and not row.needs.level):
            continue
        overhead = 0 if row.level else 1 if row.heading in headings else len(row.heading) + 3
        if room - overhead < 8:
            continue
        text = row.words(level)
        if len(text) - len(row.text) + overhead > room:
            if priority > ESSENTIAL or row.level or (headings and room - overhead < 40):
                continue
            text = _cut(text, room - overhead)
        room -= len(text) - len(row.text) + overhead
        row.level, row.text = level, text
        headings.add(row.heading)


def _cut(text: str, most: int) -> str:
    """Cut at the end of a sentence if there is one, and keep the citation."""
    body, _, last = text.rpartition("  ")
    citation = (
        f"  {last}"
        if "#" in last and " " not in last and last[-1].isdigit() and most > 30 + len(last)
        else ""
    )
    body, most = body if citation else text, most - len(citation) - 2
    end = max(body.rfind(mark, most // 3, most) for mark in (". ", "? ", "! ", "。", "？"))
    if end < 0:
        end = body.rfind(" ", most // 2, most)
    return f"{body[: end + 1 if end > 0 else most].rstrip()} …{citation}"


def _join(rows: list[Row]) -> str:
    lines: list[str] = []
    heading = None
    for row in rows:
        if row.level:
            if row.heading != heading:
                heading = row.heading
                if lines:
                    lines.append("")
                if heading.strip():
                    lines.append(heading)
            lines.append(row.text)
    return "\n".join(lines)
