"""A session's thread, up to that session: what the brief tells of the earlier ones."""

from __future__ import annotations

from dataclasses import field, replace
from itertools import pairwise

from holdover.brief import handoff_note
from holdover.brief.checks.leftovers import Leftovers
from holdover.digest.model import Digest, Exchange, Failure
from holdover.light import light_dataclass
from holdover.model import Line, Question
from holdover.store import notes, sessions, threads
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer
from holdover.threads.carried import Carried, Lasting
from holdover.threads.cues import Cues

TOLD_IN_FULL = 4  # of the latest earlier sessions, beside the first
EARLIER_NOTES = 10
READ_SINCE_A_NOTE = 10  # sessions, of which one may have done what it left
ALONGSIDE_SECONDS = 60  # a session's last records can be written just after its successor's first


@light_dataclass
class Part:
    """An earlier session of the thread."""

    stored: Stored
    digest: Digest
    is_overtaken: bool = False  # all its files have been edited again since

    @property
    def goal(self) -> Exchange | None:
        first = self.digest.exchanges[0] if self.digest.exchanges else None
        return (
            first if first and first.request and self.digest.weight == "work" and not first.slight else None
        )


@light_dataclass
class ThreadSoFar:
    """`members` are all its sessions that the viewer sees. The rest is of those before the briefed one."""

    id: str = ""
    title: str = ""
    is_named: bool = False  # by the user
    members: list[Stored] = field(default_factory=list)
    earlier: int = 0  # how many there are
    parts: list[Part] = field(default_factory=list)  # the first, and the latest few
    carried: Carried = field(default_factory=Carried)
    failures: list[Failure] = field(default_factory=list)  # that nothing has run again since
    question: Question | None = None  # that the briefed session did not take up
    short_ids: dict[str, str] = field(default_factory=dict)  # of the sessions that are cited
    note: handoff_note.Standing | None = None  # the latest

    def goal(self) -> Line | None:
        """The first request of the first session that said what the work is, if that is an earlier one."""
        for part in self.parts:
            if (first := part.goal) and first.request:
                return replace(first.request.line(), session=part.stored.id)
        return None

    def cite(self, at: int | None, session: str | None = None) -> str:
        """The briefed session's own events need no name. A line with a session and no event is a note's."""
        if session and not at:
            return "  (note)"
        return f"  {self.short_ids.get(session or '', '')}#{at}" if at else ""


def so_far(db: Database, viewer: Viewer, stored: Stored, digest: Digest) -> ThreadSoFar:
    members = [
        each
        for each in threads.members(db, viewer, stored)
        if each is stored or each.id not in viewer.own_sessions
    ]
    thread = ThreadSoFar(threads.id_of(db, stored), members=members)
    drawn = threads.drawn(db, members) if len(members) > 1 else {}
    # A fork holds its origin's events itself, and a session that only said "continue" holds nothing.
    ends = {each.id: each.ended for each in members}
    copied = {s.continues for s in members if s.forked and s.forked >= ends.get(s.continues or "", 0)}
    before = members[: members.index(stored)]
    earlier = [each for each in before if each.number in drawn and drawn[each.number].weight != "idle"]
    thread.earlier = len(earlier)
    first = _first(earlier, drawn, stored)
    given = threads.given_title(db, members)
    thread.title, thread.is_named = given or sessions.distinct_title(db, first), bool(given)
    for each in earlier:
        thread.carried.add(each.id, Lasting.load(drawn[each.number].lasting))
    if earlier:
        thread.carried.settle(Lasting.of(digest))
        _leave_out_repeats(thread.carried, digest)
    _add_notes(db, thread, stored, digest, earlier)
    if not earlier:
        return thread
    told = [each for each in earlier if each is not first][-TOLD_IN_FULL:]
    told = told if first is stored else [first, *told]
    thread.parts = [Part(each, sessions.digest(db, each)) for each in told if each.id not in copied]
    edited_later = set(digest.edited)
    for part in reversed(thread.parts):
        part.is_overtaken = edited_later.issuperset(part.digest.edited)
        edited_later.update(part.digest.edited)
    thread.failures = _failures(thread.parts, digest)
    thread.question = _passed_over(db, thread.parts, stored, digest)
    cited = {line.session for lines in vars(thread.carried).values() for line in lines}
    cited.update(part.stored.id for part in thread.parts)
    thread.short_ids = {each.id: sessions.short_id(db, each) for each in earlier if each.id in cited}
    return thread


def _first(earlier: list[Stored], drawn: dict[int, threads.Drawn], stored: Stored) -> Stored:
    working = [each for each in earlier if each.number in drawn and drawn[each.number].weight == "work"]
    return min([*working, stored], key=lambda each: each.started)


def title(db: Database, viewer: Viewer, stored: Stored) -> str:
    """That of the session's thread. Its own may be no more than "continue"."""
    members = threads.members(db, viewer, stored)
    first = _first(members, threads.drawn(db, members), stored)
    return threads.given_title(db, members) or sessions.distinct_title(db, first)


def _add_notes(
    db: Database, thread: ThreadSoFar, stored: Stored, digest: Digest, earlier: list[Stored]
) -> None:
    """The latest note stands, and the decisions and dead ends of those before it are carried."""
    by_key = {threads.key(each): each for each in thread.members}
    rows = notes.of_sessions(db, thread.members)
    if rows and not threads.is_head(db, stored):  # only what its thread held until then
        rows = [row for row in rows if by_key[row.session].ended <= stored.ended]
    if not rows:
        return
    *older, latest = rows[-EARLIER_NOTES - 1 :]

    def standing(row: notes.Row) -> handoff_note.Standing:
        since = [each for each in earlier if each.started > row.written]
        between = [sessions.digest(db, each) for each in since[:READ_SINCE_A_NOTE]]
        return handoff_note.standing(db, row, stored, digest, between, by_key[row.session])

    thread.note = note = standing(latest)
    for later, row in pairwise([latest, *reversed(older)]):
        if handoff_note.is_whole(later):
            break
        before = standing(row)
        note.adds_to.append(before)
        note.step = note.step if latest.content.next else note.step or before.step
        note.open = handoff_note.without_repeats(before.open, note.open) + note.open
    carried = thread.carried
    for row in older:
        decided = handoff_note.lines_of(row, row.content.decided)
        dead_ends = handoff_note.lines_of(row, row.content.dead_ends)
        carried.decisions = handoff_note.without_repeats(carried.decisions, decided) + decided
        carried.dead_ends = handoff_note.without_repeats(carried.dead_ends, dead_ends) + dead_ends


def _leave_out_repeats(carried: Carried, digest: Digest) -> None:
    own = {
        line.text for line in (*digest.instructions, *digest.remarks, *digest.decisions, *digest.dead_ends)
    }
    own.update(line.text for line in digest.left)
    for name, lines in vars(carried).items():
        setattr(carried, name, [line for line in lines if line.text not in own])


def _failures(parts: list[Part], latest: Digest) -> list[Failure]:
    """What the session before left failing, if this one ran no test, build or deploy of that kind."""
    if not parts:
        return []
    ran = {run.kind for run in latest.claims.runs}
    failed = [each for each in parts[-1].digest.failures if each.kind in ("tests", "build", "deploy")]
    edited = bool(latest.claims.edits)
    return [
        replace(failure, edited_since=failure.edited_since or edited, session=parts[-1].stored.id)
        for failure in failed
        if failure.waits and failure.kind not in ran and not latest.claims.commits
    ]


def _passed_over(db: Database, parts: list[Part], stored: Stored, digest: Digest) -> Question | None:
    """The last question before this session, if this one began earlier, or was about something else."""
    before = next((part for part in reversed(parts) if part.digest.weight == "work"), None)
    if not before or not (question := before.digest.question) or digest.claims.commits:
        return None
    ours, theirs = threads.cues(db, stored.number), threads.cues(db, before.stored.number)
    if not (ours and theirs):
        return None
    own, asking = Cues.load(ours[1]), Cues.load(theirs[1])
    is_apart = set(own.asked + own.told).isdisjoint(asking.question or ()) and own.opening.manner in (
        "own",
        "begins",
    )
    is_apart = is_apart and bool(asking.question and own.opening.words) and not stored.continues
    ran_alongside = before.stored.ended > (stored.forked or stored.started) + ALONGSIDE_SECONDS
    return replace(question, session=before.stored.id) if is_apart or ran_alongside else None


def left_by_earlier(thread: ThreadSoFar, latest: Digest, leftovers: Leftovers) -> list[str]:
    """The files that the earlier sessions edited, and that git still shows as changed."""
    seen = {edit.path for edit in latest.claims.edits}
    found: list[str] = []
    for part in reversed(thread.parts):
        claims = part.digest.claims
        edits = [
            edit for edit in claims.edits if edit.path not in seen and edit.path in part.digest.uncommitted
        ]
        seen.update(edit.path for edit in claims.edits)
        if edits:
            found += leftovers.findings(replace(claims, edits=edits)).uncommitted or []
    return found


def of_session(line: Line, session: str) -> Line:
    """The line with its session named, as the public fields have it."""
    return line if line.session or not line.at else replace(line, session=session)
