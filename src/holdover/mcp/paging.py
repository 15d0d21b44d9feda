"""A session's events in pieces that fit a model's reply."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from holdover.errors import UnknownSessionError, UsageError
from holdover.find import present
from holdover.model import Event, Record
from holdover.store import events
from holdover.store.database import Database
from holdover.store.sessions import Stored

PAGE = 12_000  # characters of text in a reply; Codex cuts a tool's output at about 40,000 bytes
EVENTS = 50
IN_A_PAGE = 1500  # characters of each event
CHOSEN, NEIGHBOUR, NEIGHBOURS = 9000, 500, 3


@dataclass
class Entry(Record):
    at: int
    kind: str
    time: str | None
    text: str
    cut: Annotated[int, Field(description="How many more characters follow the text.")]


@dataclass
class Page(Record):
    events: list[Entry]
    notes: list[str]
    next: int | None = None


def page(db: Database, stored: Stored, start: int | None) -> Page:
    found = events.page(db, stored.number, start, EVENTS + 1)
    if start is not None and not found:
        raise _missing(stored, start)
    entries: list[Entry] = []
    room = PAGE
    for event in found:
        entry = _entry(event, IN_A_PAGE)
        room -= len(entry.text)
        if room < 0 or len(entries) == EVENTS:
            note = f"These are {len(entries)} of {stored.events} events; start={entry.at} gives the next."
            return Page(entries, [note], entry.at)
        entries.append(entry)
    return Page(entries, [])


def around(db: Database, stored: Stored, at: int, offset: int) -> Page:
    found = events.around(db, stored.number, at, 0 if offset else NEIGHBOURS)
    if not found:
        raise _missing(stored, at)
    return Page([_entry(e, CHOSEN, offset) if e.at == at else _entry(e, NEIGHBOUR) for e in found], [])


def _entry(event: Event, most: int, offset: int = 0) -> Entry:
    whole, end = present.entry(event), offset + most
    if offset and offset >= len(whole.text):
        raise UsageError(f"event #{event.at} has only {len(whole.text)} characters")
    cut = max(len(whole.text) - end, 0)
    mark = f"\n[{cut} more characters: show with at={event.at}, offset={end}]" if cut else ""
    return Entry(at=event.at, kind=event.kind, time=whole.time, text=whole.text[offset:end] + mark, cut=cut)


def _missing(stored: Stored, at: int) -> UnknownSessionError:
    return UnknownSessionError(f"session {stored.id} has no event #{at}; it has {stored.events}")
