"""Memories as a section of a brief: the most needed first, each of them whole, in a budget of their own."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import replace

from holdover.brief.budget import Row, fixed
from holdover.brief.for_agent import Text
from holdover.brief.wording import plural
from holdover.keep import unconfirmed
from holdover.keep.doubts import LONGEST_PROMPT, Doubts
from holdover.keep.meaning import Meaning, is_prohibition
from holdover.keep.records import MOST_BYTES
from holdover.keep.scope import MemoryScope
from holdover.model import Brief
from holdover.store import memories, sessions
from holdover.store.database import Database
from holdover.store.sessions import Stored

HEADING = "Memories, which hold for any task here"
ALONE = "Recorded from earlier sessions. What the user says now outranks it."
ROOM = 2400  # characters. Pinned memories may go past it, up to `MOST_BYTES`
OF_THE_USER = ("preference", "correction")
LOCK_FILES = (
    {"uv.lock": "uv", "poetry.lock": "poetry", "Pipfile.lock": "pipenv", "pdm.lock": "pdm"},
    {"package-lock.json": "npm", "yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun"},
)


class Recalled:
    """The memories that apply in a scope. Only the user's own later words are told against one."""

    def __init__(self, scope: MemoryScope) -> None:
        self.scope = scope
        self.doubts = Doubts(scope)
        self.proposals = scope.rows(memories.PROPOSED)
        self.notes: list[str] = []
        self._work: set[str] = set()
        self._told = 0

    def check_session(self, db: Database, stored: Stored) -> None:
        """Put first what bears on the work of this session."""
        if not self.doubts.active and not self.proposals:
            return
        if db is not self.scope.db:
            self.doubts.add_unsaved(db, stored)
        digest = sessions.digest(db, stored)
        quotes = [
            quote for exchange in digest.exchanges for quote in (exchange.request, exchange.result) if quote
        ]
        said = [digest.title, *(piece.text for quote in quotes for piece in quote.pieces)]
        said += [line.text for line in (*digest.todos, *digest.decisions)]
        said += [digest.question.text] if digest.question else []
        done = " ".join([*digest.edited[:20], *(run.command[:200] for run in digest.ran[:20])])
        said.append("".join(character if character.isalnum() else " " for character in done))
        self._work = Meaning(" ".join(said)).topics

    def section(self, most: int | None = None) -> Row | None:
        """One row, so that the brief's budget cuts nothing off it. It has at `most` so many characters."""
        lines: list[str] = []
        told: set[str] = set()
        room, spare = min(ROOM, most or ROOM) - len(HEADING) - len(_left_out(9999)), MOST_BYTES
        for pinned, row in self._ranked():
            beyond = pinned and most is None
            if row.id in told or (len(row.text) > room and not beyond):
                continue
            later = self.doubts.on(row)
            if not pinned and any(self._departs(each, row) for each in later):
                told.add(row.id)
                continue
            notes = self._against_files(row)
            text = "\n".join([_line(row, later), *(f"    {note}" for note in notes)])
            size = len(json.dumps(text))
            if text in lines:  # a global memory and the project's may have the same words
                told.add(row.id)
            elif size <= spare and (len(text) < room or beyond):
                lines.append(text)
                told |= {row.id, *(each.id for each in later if not self.doubts.on(each))}
                self.notes += notes
                room, spare = room - len(text) - 1, spare - size
        self._told = len(lines)
        if missing := sum(row.id not in told for row in self.doubts.active):
            lines.append(_left_out(missing))
        if not lines or room < 0 < (most or 0):
            return None
        return fixed(HEADING, "memories", -1, "\n".join(lines))

    def added_to(self, told: Text | None) -> Text | None:
        """What a hook tells an agent, with the memories."""
        if section := self.section():
            told = told or Text(ALONE, [], f"Holdover: recalled {self._told} of your memories.")
            told = replace(told, rows=[*told.rows, section], extra=section.size())
        return self._with_proposals(told)

    def bear_on(self, prompt: str) -> None:
        self._work |= Meaning(prompt[:LONGEST_PROMPT]).topics

    def _with_proposals(self, told: Text | None) -> Text | None:
        """A few for the agent, and a count of the rest for the user. A doubt is told with its memory."""
        if not self.proposals:
            return told
        doubts = {later.id for row in self.doubts.active for later in self.doubts.on(row)}
        waiting = [row for row in self.proposals if row.id not in doubts]
        lines = unconfirmed.lines(self.scope, waiting, self._work)
        told = told or Text(ALONE if lines else "", [], "Holdover:")
        counts = [f"{len(lines)} shown to the agent as unconfirmed"] if lines else []
        if rest := len(self.proposals) - len(lines):
            counts.append(f"{rest} {'more ' if lines else ''}in `holdover memory review`")
        count = f"{plural(len(self.proposals), 'proposal')}: {', '.join(counts)}."
        told = replace(told, message=f"{told.message} {count}")
        if not lines:
            return told
        section = fixed(unconfirmed.HEADING, "proposals", 0, "\n".join(lines))
        return replace(told, rows=[*told.rows, section], extra=told.extra + section.size())

    def _ranked(self) -> list[tuple[bool, memories.Row]]:
        """Each with whether it is pinned. Among equals, the latest comes first."""
        pinned = memories.pinned(self.scope.db)

        def rank(row: memories.Row) -> tuple[bool, bool, float, bool]:
            shared = self.doubts.known.meaning(row.text).topics & self._work
            bearing = sum(map(self.doubts.known.rarity, sorted(shared)))
            return row.id in pinned, is_prohibition(row.text), bearing, row.kind in OF_THE_USER

        return [(row.id in pinned, row) for row in sorted(self.doubts.active, key=rank, reverse=True)]

    def _departs(self, later: memories.Row, row: memories.Row) -> bool:
        """Whether this project has turned a global memory round, which still holds elsewhere."""
        if row.project or not later.project or later.state != "active":
            return False
        return self.doubts.known.meaning(later.text).reverses(self.doubts.known.meaning(row.text))

    def _against_files(self, row: memories.Row) -> list[str]:
        """An agent may have made or removed these files, so they are told and decide nothing."""
        meaning, root = self.doubts.known.meaning(row.text), self.scope.project.root
        if self.scope.chat:
            return []
        notes = []
        for family in LOCK_FILES:
            wanted, refused = meaning.wanted & set(family.values()), meaning.refused & set(family.values())
            there = [
                name for name in family if (wanted or refused) and os.path.exists(os.path.join(root, name))
            ]
            tools = {family[name] for name in there}
            if there and wanted.isdisjoint(tools) and (wanted or refused & tools):
                notes.append(f"A memory disagrees with the project's {there[0]}.")
        if row.project and row.kind in ("fact", "environment") and os.path.isdir(root):
            home = self.scope.config.places.user_home
            for path in _paths(row.text, meaning):
                if not os.path.lexists(
                    home + path[1:] if path.startswith("~/") else os.path.join(root, path)
                ):
                    notes.append(f"A memory names {path}, which is not there now.")
        return notes


def complete(scope: MemoryScope, most: int | None, stored: Stored | None, brief: Brief) -> list[Row]:
    """Add the memories to a brief's fields, and return their section of its text, if they have one."""
    recalled = Recalled(scope)
    if stored and brief.outcome == "found":
        recalled.check_session(scope.db, stored)
    section = recalled.section(most)
    brief.memories = recalled.doubts.presented()
    brief.notes = brief.notes + recalled.notes
    return [section] if section else []


def _line(row: memories.Row, later: list[memories.Row]) -> str:
    line = f"- {row.text}"
    if later:
        line += " (but later you said: " + ", then ".join(f'"{each.text}"' for each in later) + ")"
    return "  " + " ".join(line.split())


def _left_out(count: int) -> str:
    return f"  ({count} more left out: `holdover memory list`)"


def _paths(text: str, meaning: Meaning) -> Iterator[str]:
    """The words that can only be paths, unless the memory says that they are not to be used."""
    for word in (word for word in text.split() if "/" in word):
        path = word.strip("`'\"(),;:").rstrip(".")
        folder, _, name = path.rpartition("/")
        marked = path.startswith(("./", "../", "~/")) or ("." not in folder and ("." in name[1:] or not name))
        plain = all(c.isalnum() or c in "._-/~" for c in path) and not name[-1:].isdigit()
        if folder and marked and plain and path[0] != "/" and path.casefold() in meaning.wanted:
            yield path
