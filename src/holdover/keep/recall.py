"""Memories as a section of a brief. Where one disagrees with other evidence, the later wins."""

from __future__ import annotations

import os

from holdover.brief.budget import Row, fixed
from holdover.brief.for_agent import Told
from holdover.brief.wording import ago, shorten
from holdover.keep.meaning import Meaning
from holdover.keep.shelf import Shelf, present
from holdover.store import events, memories, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from holdover.config import Config
    from holdover.find.project import Project
    from holdover.model import Brief
    from holdover.store.database import Database
    from holdover.store.sessions import Stored

HEADING = "Memories, which hold for any task here"
ALONE = "Recorded from earlier sessions. What the user says now outranks it."
CONSIDERED = 40  # more would not fit a brief
SHORT = 200
OF_THE_USER = ("preference", "correction")
LASTING = (
    *(
        "always",
        "never",
        " ever ",
        "now on",
        "going forward",
        "in future",
        "in the future",
        "anymore",
        "any more",
    ),
    *("no longer", "stop ", "prefer", "remember", "we use", "we don", "we do not"),
)
LOCK_FILES = (
    {"uv.lock": "uv", "poetry.lock": "poetry", "Pipfile.lock": "pipenv", "pdm.lock": "pdm"},
    {"package-lock.json": "npm", "yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun"},
)


class Recalled:
    """The memories that apply on a shelf. `shown` are those that still stand, the most useful first."""

    def __init__(self, shelf: Shelf) -> None:
        self.project = shelf.project
        self.home = shelf.config.places.user_home
        self.every = shelf.rows()
        self.shown = sorted(self.every, key=lambda row: row.kind not in OF_THE_USER)[:CONSIDERED]
        self.notes: list[str] = []
        self._meanings = {row.id: Meaning(row.text) for row in self.shown}
        self._check_each_other()
        for row in list(self.shown) if not shelf.chat else ():
            self._check_files(row)

    def check_session(self, db: Database, stored: Stored) -> None:
        """A preference yields only to a standing instruction: a single request may be an exception."""
        if not self.shown:
            return
        said = [(text, at, standing, Meaning(text)) for text, at, standing in _statements(db, stored)]
        for row in list(self.shown):
            for text, at, standing, meaning in said:
                if (row.session, row.at) == (stored.id, at) or (row.kind in OF_THE_USER and not standing):
                    continue
                ours = self._meanings[row.id]
                if meaning.every.isdisjoint(ours.every) and len(meaning.every) > 3:
                    continue  # most pairs end here, which keeps the hook quick
                if (meaning.contradicts(ours) or ours.contradicts(meaning)) and not _is_passing(text):
                    when = next((event.time for event in events.around(db, stored.number, at)), stored.ended)
                    self._disagree(row, f'the session\'s "{shorten(text, 100)}" (#{at})', when)
                    break

    def rows(self) -> list[Row]:
        rows = [_row(row.text, 11 + n if n < 3 else 16 + 3 * n) for n, row in enumerate(self.shown)]
        if len(self.every) > CONSIDERED:
            more = f"  ({len(self.every) - CONSIDERED} more: `holdover memory list`)"
            rows.append(fixed(HEADING, "memories", 16 + 3 * CONSIDERED, more))
        return rows + [fixed(HEADING, "notes", 10 + n, f"  {note}") for n, note in enumerate(self.notes)]

    def added_to(self, told: Told | None) -> Told | None:
        """What a hook tells an agent, with the memories."""
        if not (rows := self.rows()):
            return told
        if told is None:
            return Told(ALONE, rows, f"Holdover: recalled {len(self.every)} of your memories.")
        return told.replace(rows=told.rows + rows)

    def _check_each_other(self) -> None:
        """A project's memory may depart from a global one."""
        for general in [row for row in self.shown if row.project is None]:
            for own in [row for row in self.shown if row.project]:
                if self._meanings[own.id].contradicts(self._meanings[general.id]):
                    earlier, later = sorted((general, own), key=lambda row: row.stated)
                    self._disagree(earlier, f'the memory "{shorten(later.text, 100)}"', later.stated)
                    if earlier is general:
                        break

    def _check_files(self, row: memories.Row) -> None:
        meaning, root = self._meanings[row.id], self.project.root
        for family in LOCK_FILES:
            if meaning.every.isdisjoint(family.values()):
                continue
            wanted, refused = (
                words.intersection(family.values()) for words in (meaning.wanted, meaning.refused)
            )
            there = {n: time for n in family if (time := _changed(os.path.join(root, n)))}
            tools = {family[name] for name in there}
            if there and wanted.isdisjoint(tools) and (wanted or refused & tools):
                name = max(there, key=there.__getitem__)
                self._disagree(row, f"the project's {name}", there[name])
                return
        if row.project and row.kind in ("fact", "environment") and os.path.isdir(root):
            for path in _paths(row.text, meaning):
                full = self.home + path[1:] if path.startswith("~/") else os.path.join(root, path)
                if not os.path.lexists(full):
                    self.notes.append(f"A memory names {path}, which is not there now.")

    def _disagree(self, row: memories.Row, other: str, when: float) -> None:
        memory = f'The memory "{shorten(row.text, 100)}" ({ago(row.stated)}) disagrees with {other}'
        if when > row.stated:
            self.notes.append(f"{memory}, which is later and wins.")
            self.shown.remove(row)
        else:
            self.notes.append(f"{memory}; the memory is later and wins.")


def complete(
    db: Database, config: Config, chat: str | None, project: Project, stored: Stored | None, brief: Brief
) -> list[Row]:
    """Add the memories to a brief's fields, and return their rows of its text."""
    recalled = Recalled(Shelf(db, config, project, stored.chat if stored else chat))
    if stored and brief.outcome == "found":
        recalled.check_session(db, stored)
    brief.memories = [present(db, row) for row in recalled.every]
    brief.notes = brief.notes + recalled.notes
    return recalled.rows()


def _row(text: str, priority: float) -> Row:
    line = " ".join(text.split())
    priorities = [priority, priority + 30][: 1 + (len(line) > SHORT)]
    return Row(HEADING, "memories", priorities, lambda n: f"  - {shorten(line, SHORT) if n == 1 else line}")


def _statements(db: Database, stored: Stored) -> Iterator[tuple[str, int, bool]]:
    """What a brief may quote, the latest first, and whether it is a standing instruction."""
    gist = sessions.gist(db, stored)
    found = {(line.text, line.at or 0, _is_worded_to_last(line.text)) for line in gist.instructions}
    found |= {(line.text, line.at or 0, False) for line in gist.decisions}
    for exchange in gist.exchanges:
        for quote in filter(None, (exchange.request, exchange.result)):
            found |= {(piece[2], quote.at, False) for piece in quote.pieces if not piece[1]}
    stated = (each for each in found if not each[0].endswith("?"))
    return iter(sorted(stated, key=lambda each: (-each[1], each[0])))


def _is_worded_to_last(instruction: str) -> bool:
    words = instruction.lower()
    return any(word in words for word in LASTING)


def _is_passing(text: str) -> bool:
    from holdover.keep import cues

    return bool(cues.PASSING.search(text.lower()))


def _paths(text: str, meaning: Meaning) -> Iterator[str]:
    """The words that can only be paths, unless the memory says that they are not to be used."""
    for word in (word for word in text.split() if "/" in word):
        path = word.strip("`'\"(),;:").rstrip(".")
        folder, _, name = path.rpartition("/")
        marked = path.startswith(("./", "../", "~/")) or ("." not in folder and ("." in name[1:] or not name))
        plain = all(c.isalnum() or c in "._-/~" for c in path) and not name[-1:].isdigit()
        if folder and marked and plain and path[0] != "/" and path.casefold() in meaning.wanted:
            yield path


def _changed(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return None
