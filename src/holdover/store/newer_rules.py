"""What a newer Holdover has redacted stays so when this one reads the same transcript again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from holdover.model import Event
from holdover.redact.values import MARK
from holdover.store import events
from holdover.store.database import Database
from holdover.store.writer import Item, hashed


class Redactions:
    """Those of one session. Make it before the session's events are deleted."""

    def __init__(self, db: Database, session: int) -> None:
        sql = f"SELECT key, {events.COLUMNS} FROM events WHERE {events.OF_SESSION}"
        self._stored: dict[int, Event | None] = {}  # None where nothing was redacted
        for key, *columns in db.run(sql, *events.bounds(session)):
            self._stored[key] = events.from_row(columns) if MARK in str(columns) else None

    def applied_to(self, items: Iterable[Item]) -> Iterator[Item]:
        seen = set()
        for source, key, event in items:
            # A second record under one id was stored under the hash of its key.
            is_second = not event.amends and key in seen and hashed(str(key)) in self._stored
            seen.add(key)
            stored = self._stored.get(hashed(str(key)) if is_second else key)
            if stored and stored.kind == event.kind:
                event.text = event.text and stored.text
                event.data.update(redacted_among(stored.data))
                if "pasted" in stored.data:  # it is no longer in the text
                    event.data["pasted"] = stored.data["pasted"]
            yield source, key, event


def redacted_among(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if MARK in str(value)}
