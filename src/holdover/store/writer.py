"""Appending events to a session: numbering them, dropping repeats, amending, folding the digest."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from holdover.agents import prompts
from holdover.agents.templates import Template
from holdover.digest.state import DigestState
from holdover.model import Event
from holdover.redact.answers import redact_answer
from holdover.store import events, search_index
from holdover.store.clean import clean_data, clean_text
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.store.moves import Moves
from holdover.system.bulk_json import CODEC

Item = tuple[int, int, Event]  # the source, the key's hash, the event

BUFFERED = 4 * 2**20  # characters
READ_AHEAD = 2**20
_OVERHEAD = 500  # what an event takes in memory beside its texts


class _Entry(NamedTuple):
    position: int  # in its session
    source: int
    event: Event


def hashed(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), signed=True)


def title_key(title: str) -> int:
    """Stands for a title in `erased_events`."""
    return hashed(f"title {title}")


def keyed(source: int, found: Iterable[Event]) -> Iterator[Item]:
    for event in found:
        yield source, hashed(event.key), event


def _stretches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """The items in lists of about `READ_AHEAD` characters."""
    found, size = [], 0
    for source, key, event in items:
        found.append((source, key, event))
        output = event.data.get("output")
        size += _OVERHEAD + len(event.text) + (len(output) if isinstance(output, str) else 0)
        if size > READ_AHEAD:
            yield found
            found, size = [], 0
    yield found


class Writer:
    """Takes one session's events in order: `add` them, `flush`, and then `digests.save`.

    `count` is how many events the session has, and `last_at` their highest number. If the session is being
    read again, `numbers` has the number that each key had, so that citations of its events stay right.
    """

    def __init__(
        self,
        db: Database,
        session: int,
        state: DigestState,
        count: int,
        last_at: int,
        numbers: dict[int, int],
    ) -> None:
        self.db = db
        self.session = session
        self.state = state
        self.count = count
        self.last_at = last_at
        self.numbers = numbers
        self.anchors: list[int] = []  # keys by which a copy of this session would be recognised
        self.undone: set[int] = set()  # those numbers whose turns have since been rewound
        self.opening_undone = False  # the first prompt was, from which the agent made the title
        self.templates: Collection[Template] = ()  # of the slash commands that may be among the prompts
        self.fence: Fence | None = None
        self.moves: Moves | None = None
        self.fenced_off: set[int] = set()  # those numbers whose events turn out to be of an excluded folder
        self._erased = {key for (key,) in db.rows("SELECT key FROM erased_events WHERE session = ?", session)}
        self._unwritten: dict[int, _Entry] = {}  # by key
        self._size = 0  # of the unwritten events
        self._in_rewound_turn = False

    def add_all(self, items: Iterable[Item]) -> None:
        """Read a stretch, then add it: that keeps the caches warm, and is about a tenth quicker."""
        for stretch in _stretches(items):
            for item in stretch:
                self.add(*item)

    def add(self, source: int, key: int, event: Event) -> None:
        announced = event.data.pop("moved_to", None)
        passed = self.fence.passed(event) if self.fence else event
        if passed is not event and key in self.numbers:
            self.fenced_off.add(self.numbers[key])
        at = self.numbers.get(key) or self.last_at + 1
        if passed and self.moves and self.moves.follow(passed, at, announced):
            self.state.work.cwd, self.state.work.branch = self.moves.folder, None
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
            if found and found.event.kind == event.kind:
                self._amend(key, found, event)
            return
        while found:
            if found.source != source or (found.event.kind, found.event.text) == (event.kind, event.text):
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
        self._unwritten[key] = _Entry(self.count, source, event)
        self.state.add(event)
        self._size += len(event.text) + _OVERHEAD
        if self._size > BUFFERED:
            self.flush()

    def is_erased(self, title: str) -> bool:
        return title_key(title) in self._erased

    def flush(self) -> None:
        """Write the events that are still in memory, and index them for search."""
        rows: list[events.Row] = []
        for key, (position, source, event) in self._unwritten.items():
            rows.append((position, event.at, key, source, event.kind, event.time, event.text, _data(event)))
        events.insert(self.db, self.session, rows)
        positioned = [(entry.position, entry.event) for entry in self._unwritten.values()]
        search_index.add(self.db, self.session, positioned)
        self._unwritten.clear()
        self._size = 0

    def _find(self, key: int) -> _Entry | None:
        found = self._unwritten.get(key)
        if found or self.count == len(self._unwritten):
            return found
        row = self.db.row(
            f"SELECT id, source, {events.COLUMNS} FROM events INDEXED BY events_by_key "
            f"WHERE key = ? AND {events.OF_SESSION}",
            key,
            *events.bounds(self.session),
        )
        return _Entry(row[0] % events.SPAN, row[1], events.from_row(row[2:])) if row else None

    def _merge(self, event: Event, data: dict[str, object]) -> None:
        cleaned = clean_data(data, event)
        for name, value in cleaned.items():
            if value is None or (value is False and name not in ("ok", "final")):
                event.data.pop(name, None)
            else:
                event.data[name] = value
        self._size += len(cleaned.get("output", "")) + len(cleaned.get("pasted", ""))

    def _amend(self, key: int, found: _Entry, amendment: Event) -> None:
        event = found.event
        before = event.text, dict(event.data)
        event.text = amendment.text or event.text
        self._merge(event, amendment.data)
        if before != (event.text, event.data):
            if key not in self._unwritten:
                self._rewrite(found.position, Event(event.kind, "", event.time, *before), event)
            self.state.amend(event, amendment.time)

    def _rewrite(self, position: int, old: Event, new: Event) -> None:
        row_id = self.session * events.SPAN + position
        self.db.run("UPDATE events SET text = ?, data = ? WHERE id = ?", new.text, _data(new), row_id)
        search_index.replace(self.db, row_id, old, new)


def _data(event: Event) -> str | None:
    return CODEC.text(event.data) if event.data else None
