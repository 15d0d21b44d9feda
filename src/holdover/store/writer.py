"""Appending events to a session: numbering them, dropping repeats, amending, folding the digest."""

from __future__ import annotations

import json
from hashlib import blake2b

from holdover.model import Event
from holdover.redact.answers import redact_answer
from holdover.store import events, search_index
from holdover.store.clean import clean_data, clean_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from holdover.digest.fold import Fold
    from holdover.store.database import Database

    Item = tuple[int, int, Event]  # the source, the key's hash, the event

BUFFERED_EVENTS = 2000
BUFFERED_CHARACTERS = 4 * 2**20
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def hashed(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), signed=True)


def keyed(source: int, found: Iterable[Event]) -> Iterator[Item]:
    for event in found:
        yield source, hashed(event.key), event


class Writer:
    """`numbers` holds the numbers that keys had before, when a session is read again."""

    def __init__(
        self, db: Database, session: int, fold: Fold, count: int, last_at: int, numbers: dict[int, int]
    ) -> None:
        self.db = db
        self.session = session
        self.fold = fold
        self.count = count
        self.last_at = last_at
        self.numbers = numbers
        self.anchors: list[int] = []  # keys by which a copy of this session would be recognised
        self.later: list[search_index.Row] | None = None  # takes the passages, once nothing can amend them
        self._buffer: dict[int, tuple[int, int, Event]] = {}  # by key: the row id, the source, the event
        self._size = 0
        self._stored = count > 0
        self._erased = {key for (key,) in db.rows("SELECT key FROM erased_events WHERE session = ?", session)}

    def add(self, source: int, key: int, event: Event) -> None:
        event.text = clean_text(event)
        if event.kind == "prompt" and self.fold.secret_asked:
            event.text = redact_answer(event.text)
        found = self._find(key)
        if event.amends:
            if found:
                self._amend(key, found[0], found[2], event)
            return
        while found:
            if found[1] != source or (found[2].kind, found[2].text) == (event.kind, event.text):
                return
            key = hashed(str(key))  # two different records under one id: keep both
            found = self._find(key)
        if not event.text and event.kind in ("prompt", "reply", "question", "command", "edit"):
            return
        if key in self._erased:
            return
        data, event.data = event.data, {}
        self._merge(event, data)
        event.at = self.numbers.pop(key, 0) or self.last_at + 1
        self.last_at = max(self.last_at, event.at)
        self.count += 1
        if event.kind == "summary" or (event.kind in ("prompt", "plan") and self.count <= 3):
            self.anchors.append(key)
        self._buffer[key] = (self.session * events.SPAN + self.count, source, event)
        self.fold.add(event)
        self._size += len(event.text)
        if len(self._buffer) >= BUFFERED_EVENTS or self._size > BUFFERED_CHARACTERS:
            self.flush()

    def _find(self, key: int) -> tuple[int, int, Event] | None:
        found = self._buffer.get(key)
        if found or not self._stored:
            return found
        row = self.db.row(
            f"SELECT id, source, {events.COLUMNS} FROM events INDEXED BY events_by_key "
            f"WHERE key = ? AND {events.OF_SESSION}",
            key,
            *events.bounds(self.session),
        )
        return (row[0], row[1], events.from_row(row[2:])) if row else None

    def _merge(self, event: Event, data: dict[str, object]) -> None:
        for name, value in clean_data(data, event).items() if data else ():
            if value is None or (value is False and name not in ("ok", "final")):
                event.data.pop(name, None)
            else:
                event.data[name] = value

    def _amend(self, key: int, row_id: int, event: Event, amendment: Event) -> None:
        before = event.text, dict(event.data)
        if amendment.kind != event.kind:
            return
        event.text = amendment.text or event.text
        self._merge(event, amendment.data)
        if before == (event.text, event.data):
            return
        if key not in self._buffer:
            data = _encode(event.data) if event.data else None
            self.db.run("UPDATE events SET text = ?, data = ? WHERE id = ?", event.text, data, row_id)
            search_index.replace(self.db, row_id, Event(event.kind, "", event.time, *before), event)
        self.fold.amend(event, amendment.time)

    def flush(self) -> None:
        self.db.run_many(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (row_id, e.at, key, source, e.kind, e.time, e.text, _encode(e.data) if e.data else None)
                for key, (row_id, source, e) in self._buffer.items()
            ),
        )
        found = ((row_id, e) for row_id, _, e in self._buffer.values())
        search_index.add(self.db, self.session, found, self.later)
        self._stored = self._stored or bool(self._buffer)
        self._buffer.clear()
        self._size = 0
