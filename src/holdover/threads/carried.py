"""What the sessions of a thread leave to the next: it adds up until something later settles it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import field

from holdover.digest import instructions, left
from holdover.digest.model import Digest
from holdover.light import light_dataclass
from holdover.model import Line
from holdover.threads import terms

Cited = tuple[str, int]  # a text, and its event

FIRST_KEPT, LAST_KEPT = 6, 10  # of each kind: the first come with the task, and the last are the freshest
SETTLING = 0.6  # the share of an item's words that a later session must report as done


@light_dataclass
class Lasting:
    """One session's part. It is stored, so that a long thread's brief need not load every digest."""

    instructions: list[Cited] = field(default_factory=list)
    remarks: list[Cited] = field(default_factory=list)
    decisions: list[Cited] = field(default_factory=list)
    dead_ends: list[Cited] = field(default_factory=list)
    todos: list[Cited] = field(default_factory=list)
    permissions: list[str] = field(default_factory=list)  # what was typed that may lift an earlier ban
    done: list[str] = field(default_factory=list)  # the words of what it reports as done
    closes_all: bool = False  # the user called the rest off, or the agent says that none is left

    def dump(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if value}, ensure_ascii=False)

    @classmethod
    def load(cls, text: str) -> Lasting:
        return cls(**json.loads(text))

    @classmethod
    def of(cls, digest: Digest) -> Lasting:
        def cited(lines: Iterable[Line]) -> list[Cited]:
            return [(line.text, line.at or 0) for line in lines]

        worked = bool(digest.claims.edits or digest.claims.commits)
        reports = [
            left.achievements(each.result.line().text)
            for each in digest.exchanges
            if each.result and worked and not each.in_vain
        ]
        reports += [commit.subject for commit in digest.claims.commits if commit.subject]
        reports += digest.ticked_off
        still_open = set(terms.words(" ".join(line.text for line in digest.left)))
        return cls(
            cited(line for line in digest.instructions if instructions.outlasts_session(line.text)),
            cited(digest.remarks),
            cited(digest.decisions),
            cited(digest.dead_ends),
            cited(digest.left),
            digest.permissions,
            [word for word in terms.words(" ".join(reports)) if word not in still_open],
            digest.closes_all,
        )


@light_dataclass
class Carried:
    """Each line names its session."""

    instructions: list[Line] = field(default_factory=list)
    remarks: list[Line] = field(default_factory=list)
    decisions: list[Line] = field(default_factory=list)
    dead_ends: list[Line] = field(default_factory=list)
    todos: list[Line] = field(default_factory=list)

    def settle(self, later: Lasting) -> None:
        """Drop what a later session has lifted, decided anew, done or listed again."""
        for typed in later.permissions:
            self.instructions = [
                each for each in self.instructions if not instructions.is_lifted(each.text, typed)
            ]
        if self.decisions and (later.decisions or later.dead_ends):
            revisited = set(terms.words(" ".join(text for text, _ in later.decisions + later.dead_ends)))
            self.decisions = [each for each in self.decisions if not _is_revisited(each.text, revisited)]
        if later.closes_all:
            self.todos = []
        elif self.todos and (later.done or later.todos):
            again = terms.words(" ".join(text for text, _ in later.todos))
            settling = {*later.done, *again}
            self.todos = [todo for todo in self.todos if not is_among(todo.text, settling)]

    def add(self, session: str, lasting: Lasting) -> None:
        self.settle(lasting)
        self.instructions = _joined(self.instructions, session, lasting.instructions)
        self.remarks = _joined(self.remarks, session, lasting.remarks)
        self.decisions = _joined(self.decisions, session, lasting.decisions)
        self.dead_ends = _joined(self.dead_ends, session, lasting.dead_ends)
        self.todos = _joined(self.todos, session, lasting.todos)


def is_among(item: str, words: set[str]) -> bool:
    """An item with no word of its own, such as "run the tests", belonged to its session alone."""
    own = terms.words(item)
    return sum(word in words for word in own) >= SETTLING * len(own)


def _is_revisited(decision: str, words: set[str]) -> bool:
    """A later decision or dead end on the very same things is the one that stands."""
    return len(terms.words(decision)) >= 3 and is_among(decision, words)


def _joined(lines: list[Line], session: str, new: list[Cited]) -> list[Line]:
    if not new:
        return lines
    known = {line.text for line in lines}
    lines = lines + [Line(text, at, session) for text, at in new if text not in known]
    return lines[:FIRST_KEPT] + lines[FIRST_KEPT:][-LAST_KEPT:]
