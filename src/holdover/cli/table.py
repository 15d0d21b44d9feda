"""Listings in columns, with a title that takes the rest of the line."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from holdover.brief.wording import Wording, ago
from holdover.cli import terminal
from holdover.model import Line, Question

WIDEST_PLACE = 28
NARROWEST_TITLE = 20


class Row(NamedTuple):
    cells: Sequence[tuple[str, str | None]]  # each text with its style
    title: str
    below: str = ""


def print_rows(rows: Sequence[Row]) -> None:
    """A column that is empty throughout takes no room. On a terminal, lines are cut to fit."""
    columns = zip(*(row.cells for row in rows), strict=True)
    widths = [max(terminal.columns(text) for text, _ in column) for column in columns]
    room = max(terminal.width() - sum(widths) - 2 * len(widths) - 1, NARROWEST_TITLE)
    for row in rows:
        cells = [
            terminal.styled(text, style) + " " * (width - terminal.columns(text))
            for (text, style), width in zip(row.cells, widths, strict=True)
            if width
        ]
        print(*cells, terminal.styled(_fitted(row.title, room), None), sep="  ")
        if row.below:
            terminal.say(_fitted(f"  {row.below}", terminal.width() - 1))


def _fitted(text: str, most: int) -> str:
    return terminal.fitted(text, most) if terminal.is_terminal() else text


def when(time: str | None) -> str:
    return ago(datetime.fromisoformat(time).timestamp()) if time else ""


def place(text: str) -> str:
    """A folder or a branch. Its end says the most."""
    if terminal.is_terminal() and len(text) > WIDEST_PLACE:
        return f"…{text[1 - WIDEST_PLACE :]}"
    return text


def waiting(wording: Wording, question: Question | None, step: Line | None) -> str:
    parts = [wording.plain(question.text) if question else "", f"Next: {step.text}" if step else ""]
    return " ".join(" ".join(parts).split())
