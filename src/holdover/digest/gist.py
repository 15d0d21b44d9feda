"""What a session amounts to, ready to be put into words."""

from __future__ import annotations

import json

from holdover.digest.claims import Claims, Commit, Edit, Mention, Run, Service
from holdover.model import Line, Question
from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from holdover.model import Ending

    Piece = tuple[int, int, str]  # its place in the event's text, its rank (0 matters most), its words


class Quote(Record):
    """Passages of one event, word for word and in their order. Neighbours have consecutive places."""

    at: int
    pieces: list[Piece]

    def best(self, count: int) -> list[Piece]:
        return sorted(sorted(self.pieces, key=lambda piece: (piece[1], piece[0]))[:count])

    def line(self, most: int = 600) -> Line:
        """The most important passages that fit in about `most` characters, with "…" where text is left out."""
        count = len(self.pieces)
        while count > 1 and sum(len(piece[2]) + 1 for piece in self.best(count)) > most:
            count -= 1
        text, previous = "", None
        for place, _, words in self.best(count):
            text += ("" if previous is None else " " if place == previous + 1 else " … ") + words
            previous = place
        return Line(text, self.at)


class Exchange(Record):
    """A request, what it refers to if it cannot be read alone, and the reply that closed its turn."""

    request: Quote | None
    context: Quote | None = None
    result: Quote | None = None
    edits: int = 0
    slight: bool = False  # a go-ahead or a chore, which says nothing of the task


class Stop(Record):
    """Why the last turn did not finish. `doing` is the command that was running, or the agent's last words."""

    cause: Literal["unanswered", "cancelled", "killed", "limit", "error"]
    at: int
    message: str | None = None
    doing: Line | None = None
    command: bool = False
    worked: bool = False


class Failure(Record):
    command: str
    detail: str
    at: int
    kind: str
    edited_since: bool


class Plan(Record):
    title: str
    status: str
    at: int


class Gist(Record):
    """`exchanges` are in order: the first is the session's goal, the last its latest request."""

    title: str
    ending: Ending
    claims: Claims
    branch: str | None = None
    unfinished: bool = False
    other_titles: list[str] = []
    exchanges: list[Exchange] = []
    question: Question | None = None
    stop: Stop | None = None
    plan: Plan | None = None
    recap: Quote | None = None
    offer: Line | None = None
    instructions: list[Line] = []
    decisions: list[Line] = []
    failures: list[Failure] = []
    todos: list[Line] = []
    todos_stand: bool = True  # false if the user has turned to something else since
    edited: list[str] = []  # most likely to be needed first, like `read` and `ran`
    read: list[str] = []
    ran: list[tuple[str, bool | None, int]] = []
    pull_requests: list[Line] = []
    untested: list[str] = []
    uncommitted: list[str] = []
    unpushed: bool = False
    opening_plan: int | None = None
    closing_plan: int | None = None

    def dump(self) -> str:
        return json.dumps(self, default=_pack, ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def load(text: str) -> Gist:
        gist: Gist = json.loads(text, object_hook=_unpack)
        return gist


_RECORDS = (
    Gist,
    Quote,
    Exchange,
    Stop,
    Failure,
    Plan,
    Line,
    Question,
    Claims,
    Commit,
    Edit,
    Mention,
    Run,
    Service,
)
_BY_NAME: dict[str, Any] = {record.__name__: record for record in _RECORDS}


def _pack(record: Record) -> dict[str, list[Any]]:
    return {type(record).__name__: [getattr(record, name) for name in record._fields]}


def _unpack(packed: dict[str, list[Any]]) -> Any:
    ((name, values),) = packed.items()
    return _BY_NAME[name](*values)
