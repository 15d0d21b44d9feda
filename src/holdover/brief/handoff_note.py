"""A thread's latest note, set against what has happened since it was written."""

from __future__ import annotations

from dataclasses import dataclass, field

from holdover.digest import left
from holdover.digest.model import Digest
from holdover.find.present import iso
from holdover.model import Line, Note
from holdover.store import events, imported, notes
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.threads import terms
from holdover.threads.carried import Carried, Lasting, is_among

_AUTHORS = {"user": "you", "agent": "the agent", "model": "a model"}


@dataclass
class Standing:
    """`step` and `open` are what the note leaves that nothing has settled since. Its lines cite no event."""

    row: notes.Row
    author: str
    last_at: int  # the briefed session's last event before it
    work_since: bool  # edits or commits
    asked_since: bool
    step: Line | None = None
    open: list[Line] = field(default_factory=list)

    @property
    def is_fresh(self) -> bool:
        return not (self.work_since or self.asked_since)

    def lines(self, texts: list[str]) -> list[Line]:
        return lines_of(self.row, texts)


def lines_of(row: notes.Row, texts: list[str]) -> list[Line]:
    return [Line(" ".join(text.split()), None, row.session_id) for text in texts]


def standing(
    db: Database, row: notes.Row, stored: Stored, digest: Digest, between: list[Lasting], owner: Stored
) -> Standing:
    """`between` are the thread's other sessions that began after the note. It is kept with `owner`."""
    last_at = events.last_number(db, stored.number, before=row.written)
    claims = digest.claims
    worked = any(each.at > last_at for each in claims.edits) or any(c.at > last_at for c in claims.commits)
    asked = any(e.request and e.request.at > last_at and not e.slight for e in digest.exchanges)
    found = Standing(row, _author(db, row, owner), last_at, worked or any(s.done for s in between), asked)
    later = [*between, _since(digest, last_at, worked=worked)]
    found.open = _unsettled(found.lines(row.content.open), later)
    steps = _unsettled(found.lines([row.content.next] if row.content.next else []), later)
    found.step = steps[0] if steps else None
    return found


def is_whole(row: notes.Row) -> bool:
    """An agent's account says all that is open. A line from the user, or a bare step, adds to the last."""
    return row.author != "user" and bool(row.content.text)


def _author(db: Database, row: notes.Row, owner: Stored) -> str:
    colleague = None if row.is_local else imported.owner(db, owner.number)
    if not colleague:
        return _AUTHORS[row.author]
    return colleague if row.author == "user" else f"{colleague}'s {row.author}"


def _since(digest: Digest, last_at: int, *, worked: bool) -> Lasting:
    """What the session has reported as done after that event."""
    if not worked:
        return Lasting()
    results = [each.result for each in digest.exchanges if each.result and not each.in_vain]
    reports = [left.achievements(result.line().text) for result in results if result.at > last_at]
    reports += [commit.subject for commit in digest.claims.commits if commit.subject and commit.at > last_at]
    still_open = set(terms.words(" ".join(line.text for line in digest.left)))
    done = [word for word in terms.words(" ".join(reports)) if word not in still_open]
    return Lasting(done=done, closes_all=digest.closes_all)


def _unsettled(items: list[Line], later: list[Lasting]) -> list[Line]:
    carried = Carried(todos=items)
    for each in later:
        carried.settle(Lasting(done=each.done, closes_all=each.closes_all))
    return carried.todos


def without_repeats(lines: list[Line], noted: list[Line]) -> list[Line]:
    """Those that the note does not say in its own words."""
    said = set(terms.words(" ".join(line.text for line in noted)))
    return [line for line in lines if not (said and terms.words(line.text) and is_among(line.text, said))]


def public(row: notes.Row, thread: str) -> Note:
    content = row.content
    return Note(
        id=row.id,
        thread=thread,
        session=row.session_id,
        author=row.author,
        written_at=iso(row.written),
        text=content.text,
        decided=content.decided,
        dead_ends=content.dead_ends,
        open=content.open,
        next=content.next,
    )
