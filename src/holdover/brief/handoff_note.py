"""A thread's latest note, set against what has happened since it was written."""

from __future__ import annotations

from dataclasses import field

from holdover import vocabulary
from holdover.digest import left, requests
from holdover.digest.model import Digest
from holdover.digest.prose import sentences
from holdover.find.present import iso
from holdover.lazy import pattern
from holdover.light import light_dataclass
from holdover.model import Line, Note
from holdover.store import events, imported, notes
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.threads import terms
from holdover.threads.carried import is_among

SETTLING = 0.75
_WORD = pattern(r"[^\W_]+")
_AUTHORS = {"user": "you", "agent": "the agent", "model": "a model"}


@light_dataclass
class Standing:
    """`step` and `open` are what the note leaves that nothing has settled since. Its lines cite no event."""

    row: notes.Row
    author: str
    last_at: int  # the briefed session's last event before it
    work_since: bool  # edits or commits
    asked_since: bool
    step: Line | None = None
    open: list[Line] = field(default_factory=list)
    adds_to: list[Standing] = field(default_factory=list)  # the notes before it, the latest first

    @property
    def is_fresh(self) -> bool:
        return not (self.work_since or self.asked_since)

    def lines(self, texts: list[str]) -> list[Line]:
        return lines_of(self.row, texts)


def lines_of(row: notes.Row, texts: list[str]) -> list[Line]:
    return [Line(" ".join(text.split()), None, row.session_id) for text in texts]


def standing(
    db: Database, row: notes.Row, stored: Stored, digest: Digest, between: list[Digest], owner: Stored
) -> Standing:
    """`between` are the thread's other sessions that began after the note. It is kept with `owner`."""
    last_at = events.last_number(db, stored.number, before=row.written)
    later = [*((each, 0) for each in between), (digest, last_at)]
    worked = [each for each, at in later if _has_worked(each, at)]
    asked = any(e.request and e.request.at > last_at and not e.slight for e in digest.exchanges)
    found = Standing(row, author_of(db, row, owner), last_at, bool(worked), asked)
    if not any(each.closes_all for each in worked):
        said = [sentence for each, at in later for sentence in _settling(each, at)]
        found.open = [line for line in found.lines(row.content.open) if not is_settled(line.text, said)]
        if row.content.next and not is_settled(row.content.next, said):
            (found.step,) = found.lines([row.content.next])
    return found


def is_whole(row: notes.Row) -> bool:
    """An agent's account says all that is open. A line from the user, or a bare step, adds to the last."""
    return row.author != "user" and bool(row.content.text)


def author_of(db: Database, row: notes.Row, owner: Stored) -> str:
    colleague = None if row.is_local else imported.owner(db, owner.number)
    if not colleague:
        return _AUTHORS[row.author]
    return colleague if row.author == "user" else f"{colleague}'s {row.author}"


def _has_worked(digest: Digest, since: int) -> bool:
    claims = digest.claims
    return any(edit.at > since for edit in claims.edits) or any(each.at > since for each in claims.commits)


def _settling(digest: Digest, since: int) -> list[str]:
    """What the session reported as done after that event, and what the user called off."""
    said = [commit.subject for commit in digest.claims.commits if commit.subject and commit.at > since]
    has_acted = _has_worked(digest, since) or digest.claims.last_command > since
    for each in digest.exchanges:
        if each.request and each.request.at > since and requests.calls_off(each.request.line().text):
            said.append(each.request.line().text)
        # The reply that follows the note at once only repeats it.
        is_later = _has_worked(digest, since) or bool(each.request and each.request.at > since)
        if each.result and each.result.at > since and has_acted and is_later and not each.in_vain:
            reported = sentences(left.achievements(each.result.line().text))
            said += [sentence.text for sentence in reported if left.reports_work(sentence.text)]
    return said


def is_settled(item: str, said: list[str]) -> bool:
    """Whether one sentence names nearly all that the item does. Its first word is mostly a verb."""
    words = _stems(item)
    named = set(words[1:] or words)
    return bool(named) and any(len(named & set(_stems(each))) >= SETTLING * len(named) for each in said)


def _stems(text: str) -> list[str]:
    """Unlike the words that tell threads apart, these include "test" and "docs"."""
    return [terms.stem(word) for word in _WORD.findall(text.lower()) if word not in vocabulary.STOP]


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
