"""What a session amounts to, ready to be put into words."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from holdover.digest.claims import Claims, Commit, Edit, Mention, Run, Service
from holdover.light import light_dataclass
from holdover.model import Ending, Line, Question, Record
from holdover.system.paths import within

# A "side" session only answered a question, and an "idle" one was told to go on, and did nothing.
Weight = Literal["work", "side", "idle"]


@dataclass(frozen=True, order=True)
class Piece:
    """A passage of a text. One that `introduces`, such as a heading, is quoted only with what follows."""

    place: int
    rank: int
    text: str
    introduces: bool = False


def run_together(sentences: list[str]) -> str:
    """Sentences in a row. Chinese and Japanese put no space between them."""
    return "".join(s if s.endswith(("。", "！", "？")) else f"{s} " for s in sentences).rstrip()


@light_dataclass
class Quote:
    """Passages of one event, word for word and in their order. Neighbours have consecutive places.

    Rank 0 is the least that makes sense, and each higher rank adds detail.
    """

    at: int
    pieces: list[Piece]

    @classmethod
    def of(cls, at: int, text: str) -> Quote:
        return cls(at, [Piece(0, 0, text)])

    @property
    def opening(self) -> str:
        return self.selections()[0][0].text

    def selections(self) -> list[list[Piece]]:
        """Ever fuller choices of passages, each with the newest last. None ends on a mere introduction."""
        ranked = sorted(self.pieces, key=lambda piece: (piece.rank, piece.place))
        least = sum(piece.rank == 0 for piece in ranked)
        return [ranked[:n] for n, piece in enumerate(ranked, 1) if n >= least and not piece.introduces] or [
            ranked
        ]

    def fitting(self, most: int) -> list[Piece]:
        """The best passages that fit in about `most` characters."""
        first, *fuller = self.selections()
        return [first, *(pieces for pieces in fuller if sum(len(p.text) + 1 for p in pieces) <= most)][-1]

    def line(self, most: int = 600) -> Line:
        """Those that are `fitting`, with "…" where text is left out."""
        parts: list[str] = []
        previous = None
        for piece in sorted(self.fitting(most)):
            if previous not in (None, piece.place - 1):
                parts.append("…")
            parts.append(piece.text)
            previous = piece.place
        return Line(run_together(parts), self.at)


@light_dataclass
class Exchange:
    """A request, what it refers to if it cannot be read alone, and the reply that closed its turn."""

    request: Quote | None
    context: Quote | None = None
    result: Quote | None = None
    edits: int = 0
    behind: bool = False  # what a closing "commit it" or a follow-up remark is about
    slight: bool = False  # a go-ahead or a chore, which says nothing of the task
    cause: Line | None = None  # of the fault that it is about
    old: bool = False  # a later report matters more than its result
    in_vain: bool = False  # the user then said that the fault was still there


@light_dataclass
class Stop:
    """Why the last turn did not finish. `command` was running, and `doing` are the agent's last words."""

    cause: Literal["unanswered", "cancelled", "killed", "limit", "rate", "error"]
    at: int
    message: str | None = None
    command: Line | None = None
    doing: Line | None = None
    since: int = 0  # tool calls after those words
    worked: bool = False


@light_dataclass
class Failure:
    command: str
    detail: str
    at: int
    kind: str
    edited_since: bool
    waits: bool = True  # false if the work went on past it, or the agent explained it away
    session: str | None = None  # an earlier one of the thread, if the failure is that one's


@light_dataclass
class Ran:
    """A command, and how it went. `result` is empty if that is not worth a word."""

    command: str
    result: str
    at: int


@light_dataclass
class Plan:
    title: str
    about: str
    status: str
    at: int


@light_dataclass
class Digest:
    """`exchanges` are in order: the first is the session's goal, the last its latest request."""

    title: str
    ending: Ending
    claims: Claims
    branch: str | None = None
    unfinished: bool = False
    other_titles: list[str] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    question: Question | None = None
    stop: Stop | None = None
    plan: Plan | None = None
    recap: Quote | None = None
    offer: Line | None = None
    instructions: list[Line] = field(default_factory=list)
    decisions: list[Line] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    todos: list[Line] = field(default_factory=list)
    reports_work: bool = False  # its last reply says that something was achieved
    todos_stand: bool = True  # false if the user has turned to something else since
    edited: list[str] = field(default_factory=list)  # most likely to be needed first, like `read` and `ran`
    reverted: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    ran: list[Ran] = field(default_factory=list)
    pull_requests: list[Line] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)
    uncommitted: list[str] = field(default_factory=list)
    unpushed: int = 0
    set_aside: Line | None = None  # a command that took uncommitted edits away
    outside: list[str] = field(default_factory=list)  # edits made in another folder than the session's
    opening_plan: int | None = None
    closing_plan: int | None = None
    removed: list[str] = field(default_factory=list)  # not those that were moved
    tags: list[Line] = field(default_factory=list)  # that it pushed
    deferred: list[Line] = field(default_factory=list)
    dead_ends: list[Line] = field(default_factory=list)
    remarks: list[Line] = field(default_factory=list)  # typed in a language that the rules cannot read
    remaining: list[Line] = field(default_factory=list)  # by the last words, if no list of to-dos stands
    caveat: Line | None = None  # the last reply says that something is not done, or still going on
    suggestion: Line | None = None  # a next step that the agent named, and that leaves nothing open
    # For its thread.
    weight: Weight = "work"
    opening: int | None = None  # the first request that is no greeting
    permissions: list[str] = field(default_factory=list)
    ticked_off: list[str] = field(default_factory=list)
    closes_all: bool = False
    next_commands: list[str] = field(default_factory=list)

    @property
    def left(self) -> list[Line]:
        """What is still to do: by the agent's list, or else by the last words."""
        return self.todos if self.todos and self.todos_stand else self.remaining

    def relocate(self, old: str, new: str) -> None:
        """Make its paths those of a checkout at `new`, in place of the one at `old`."""

        def moved(path: str) -> str:
            below = path[len(old) :] if old.startswith("/") else path[len(old) :].replace("\\", os.sep)
            return new + below if within(path, old) else path

        claims = self.claims
        claims.cwd = moved(claims.cwd or old) if within(claims.cwd or old, old) else new
        for edit in claims.edits:
            edit.path = moved(edit.path)
        for artifact in claims.artifacts:
            artifact.value = moved(artifact.value)
        for paths in (self.edited, self.removed, self.reverted, self.read, self.untested, self.uncommitted):
            paths[:] = map(moved, paths)

    def dump(self) -> str:
        return json.dumps(self, default=_pack, ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def load(text: str) -> Digest:
        digest: Digest = json.loads(text, object_hook=_unpack)
        return digest


# The start hook loads a digest, and msgspec is too slow to import for that. So `json` stores each
# record as {its class: its values}, and a new class of record has to be listed here.
_RECORDS: dict[str, Any] = {
    record.__name__: record
    for record in (
        *(Digest, Piece, Quote, Exchange, Stop, Failure, Ran, Plan, Line, Question),
        *(Claims, Commit, Edit, Mention, Run, Service),
    )
}


def _pack(record: Record) -> dict[str, list[Any]]:
    return {type(record).__name__: [getattr(record, each.name) for each in fields(record)]}


def _unpack(packed: dict[str, list[Any]]) -> Any:
    ((name, values),) = packed.items()
    return _RECORDS[name](*values)
