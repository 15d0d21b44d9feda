"""Appending events to a session: numbering them, dropping repeats, amending, folding the digest."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b

from holdover.agents import prompts
from holdover.agents.templates import Template
from holdover.digest.state import DigestState
from holdover.model import Event
from holdover.redact.answers import redact_answer
from holdover.store import events, search_index
from holdover.store.clean import clean_data, clean_text
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.system.bulk_json import CODEC

Item = tuple[int, int, Event]  # the source, the key's hash, the event
Held = tuple[int, int, Event]  # the event's position in its session, its source, the event

BUFFERED = 4 * 2**20  # characters
READ_AHEAD = 2**20
_OVERHEAD = 500  # what an event takes in memory beside its texts


def hashed(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), signed=True)


def title_key(title: str) -> int:
    """Stands for a title in `erased_events`."""
    return hashed(f"title {title}")


def keyed(source: int, found: Iterable[Event]) -> Iterator[Item]:
    for event in found:
        yield source, hashed(event.key), event


def stretches(items: Iterable[Item], most: int) -> Iterator[list[Item]]:
    """The items in lists of about `most` characters. There is at least one list."""
    found, size = [], 0
    for item in items:
        found.append(item)
        output = item[2].data.get("output")
        size += _OVERHEAD + len(item[2].text) + (len(output) if isinstance(output, str) else 0)
        if size > most:
            yield found
            found, size = [], 0
    yield found


class Overflow(Exception):
    """A session does not fit in a ledger."""


class Ledger:
    """A new session's events, in memory. `count` is how many it has, and `last_at` the highest number."""

    def __init__(self, state: DigestState) -> None:
        self.state = state
        self.count = self.last_at = 0
        self.anchors: list[int] = []  # keys by which a copy of this session would be recognised
        self.held: dict[int, Held] = {}  # by key
        self.numbers: dict[int, int] = {}
        self.undone: set[int] = set()  # those numbers whose turns have since been rewound
        self.opening_undone = False  # the first prompt was, from which the agent made the title
        self.templates: Collection[Template] = ()  # of the slash commands that may be among the prompts
        self.fence: Fence | None = None
        self.fenced_off: set[int] = set()  # those numbers whose events turn out to be of an excluded folder
        self._erased: Collection[int] = ()
        self._size = 0
        self._in_rewound_turn = False

    def add(self, source: int, key: int, event: Event) -> None:
        passed = self.fence.passed(event) if self.fence else event
        if passed is not event and key in self.numbers:
            self.fenced_off.add(self.numbers[key])
        if passed and (kept := self._kept(key, passed)):
            self._add(source, key, kept)

    def _kept(self, key: int, event: Event) -> Event | None:
        """What is stored of an event: of a prompt, the user's words; of a rewound turn, its commands."""
        undone = bool(event.data.pop("undone", False))
        undone |= event.at in self.undone  # its copy from a file that has since been moved
        if event.data.get("sub"):  # a subagent's own file does not tell that its turn was rewound
            undone |= self._in_rewound_turn and not event.amends
        elif not event.amends:
            self._in_rewound_turn = undone
        if undone and key in self.numbers:
            self.undone.add(self.numbers[key])
        if event.amends:
            return event  # it fares as the event that it amends
        if undone:
            self.opening_undone |= event.kind == "prompt" and not self.state.prompts
            event.data["undone"] = True
            return event if event.kind == "command" else None
        if event.kind == "prompt" and "command" not in event.data:
            event = prompts.unexpanded(event, self.templates)
        if event.kind == "prompt":
            return prompts.prompt(event.key, event.time, event.text, **event.data)
        return event

    def _add(self, source: int, key: int, event: Event) -> None:
        if event.text:
            event.text = clean_text(event)
        if event.kind == "prompt" and self.state.secret_asked:
            event.text = redact_answer(event.text)
            if "pasted" in event.data:
                event.data["pasted"] = redact_answer(event.data["pasted"])
        found = self._find(key)
        if event.amends:
            if found and found[2].kind == event.kind:
                self._amend(key, found, event)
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
        if data := event.data:
            event.data = {}
            self._merge(event, data)
        event.at = self.numbers.pop(key, 0) or self.last_at + 1
        self.last_at = max(self.last_at, event.at)
        self.count += 1
        if event.kind == "summary" or (self.count <= 3 and event.kind in ("prompt", "plan")):
            self.anchors.append(key)
        self.held[key] = (self.count, source, event)
        self.state.add(event)
        self._size += len(event.text) + _OVERHEAD
        if self._size > BUFFERED:
            self.flush()

    def is_erased(self, title: str) -> bool:
        return title_key(title) in self._erased

    def flush(self) -> None:
        raise Overflow

    def rows(self) -> list[events.Row]:
        """The events that are held, as the table takes them."""
        return [
            (position, e.at, key, source, e.kind, e.time, e.text, CODEC.text(e.data) if e.data else None)
            for key, (position, source, e) in self.held.items()
        ]

    def passages(self) -> list[search_index.Row]:
        return search_index.rows_of((position, event) for position, _, event in self.held.values())

    def _find(self, key: int) -> Held | None:
        return self.held.get(key)

    def _merge(self, event: Event, data: dict[str, object]) -> None:
        cleaned = clean_data(data, event)
        for name, value in cleaned.items():
            if value is None or (value is False and name not in ("ok", "final")):
                event.data.pop(name, None)
            else:
                event.data[name] = value
        self._size += len(cleaned.get("output", "")) + len(cleaned.get("pasted", ""))

    def _amend(self, key: int, found: Held, amendment: Event) -> None:
        event = found[2]
        before = event.text, dict(event.data)
        event.text = amendment.text or event.text
        self._merge(event, amendment.data)
        if before != (event.text, event.data):
            if key not in self.held:
                self._rewrite(found[0], Event(event.kind, "", event.time, *before), event)
            self.state.amend(event, amendment.time)

    def _rewrite(self, position: int, old: Event, new: Event) -> None:
        """For an event that `_find` has fetched from elsewhere."""
        raise NotImplementedError


class Writer(Ledger):
    """A ledger that spills into the store. `numbers` are those that keys had, if it is read again."""

    def __init__(
        self,
        db: Database,
        session: int,
        state: DigestState,
        count: int,
        last_at: int,
        numbers: dict[int, int],
    ) -> None:
        super().__init__(state)
        self.db = db
        self.session = session
        self.count = count
        self.last_at = last_at
        self.numbers = numbers
        self._erased = {key for (key,) in db.rows("SELECT key FROM erased_events WHERE session = ?", session)}

    def add_all(self, items: Iterable[Item]) -> None:
        """Reading and adding take long turns: with the caches warm, that is about a tenth quicker."""
        for stretch in stretches(items, READ_AHEAD):
            for item in stretch:
                self.add(*item)

    def flush(self) -> None:
        events.insert(self.db, self.session, self.rows())
        search_index.add(self.db, self.session, self.passages())
        self.held.clear()
        self._size = 0

    def _find(self, key: int) -> Held | None:
        found = self.held.get(key)
        if found or self.count == len(self.held):
            return found
        row = self.db.row(
            f"SELECT id, source, {events.COLUMNS} FROM events INDEXED BY events_by_key "
            f"WHERE key = ? AND {events.OF_SESSION}",
            key,
            *events.bounds(self.session),
        )
        return (row[0] % events.SPAN, row[1], events.from_row(row[2:])) if row else None

    def _rewrite(self, position: int, old: Event, new: Event) -> None:
        row_id, data = self.session * events.SPAN + position, CODEC.text(new.data) if new.data else None
        self.db.run("UPDATE events SET text = ?, data = ? WHERE id = ?", new.text, data, row_id)
        search_index.replace(self.db, row_id, old, new)
