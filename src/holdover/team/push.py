"""Sending what has changed here. A batch is one transaction, and sending it twice does no harm."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from holdover.reports import Transfer
from holdover.store import memories, sessions, sharing
from holdover.store.sharing import FORGOTTEN, OWN, UNSURE, WITHDRAWN
from holdover.store.viewer import UNRESTRICTED
from holdover.team import marks, noted, portable, server, settings
from holdover.team.merging import derived_id
from holdover.team.outgoing import Outgoing, left_out
from holdover.team.pending import Change, Pending
from holdover.team.pull import BATCH, Pull, key_of

PAGE = 2**17  # characters of events; of a session that has grown, only the last pages are sent
MARKED = "+"  # in a session's stamp, before what stands for marks that were sent without its events

_ITEM = """INSERT INTO holdover.items (kind, key, project, stamp, body) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (owner, kind, key)
    DO UPDATE SET project = excluded.project, stamp = excluded.stamp, body = excluded.body"""
_PAGE = """INSERT INTO holdover.pages (kind, key, number, stamp, body) VALUES ('session', %s, %s, %s, %s)
    ON CONFLICT (owner, kind, key, number) DO UPDATE SET stamp = excluded.stamp, body = excluded.body"""
_OWN_ROW = "owner = current_user AND kind = %s AND key = %s"


class Held(NamedTuple):
    """An item as the server has it. `stamp` is None if it has none, and `body` if it is forgotten."""

    project: str | None
    stamp: str | None
    body: str | None


class Push:
    def __init__(self, outgoing: Outgoing, pending: Pending, pull: Pull) -> None:
        self.outgoing = outgoing
        self.pending = pending
        self.pull = pull
        self.db = outgoing.db
        self.connection = pull.connection
        self.report = Transfer(errors=pull.incoming.report.errors)
        self.given = server.given(self.connection)

    def run(self, changes: list[Change]) -> Transfer:
        changes = [change for change in changes if self._may_write(change.project)]
        for start in range(0, len(changes), BATCH):
            batch = changes[start : start + BATCH]
            # Noted beforehand, or what a killed push has left on the server could not be forgotten there.
            with self.db.writing():
                for change in batch:
                    if change[:2] not in self.pending.known:
                        sharing.set_stamp(self.db, OWN, change.kind, change.key, UNSURE)
            with self.connection.transaction():
                # One person's machines take turns, so that none overwrites what it has not seen.
                lock = "SELECT pg_advisory_xact_lock(hashtext('holdover.push'), hashtext(current_user))"
                self.connection.execute(lock)
                done = self._send(batch)
            with self.db.writing():
                for change in done:
                    sharing.set_stamp(self.db, OWN, change.kind, change.key, change.stamp)
        return self.report

    def _may_write(self, project: str | None) -> bool:
        if project is None or project in self.given or settings.EVERY_PROJECT in self.given:
            return True
        refusal = f"{project} was not pushed: the team store's owner has not given it to {self.pull.me}"
        if refusal not in self.report.errors:
            self.report.errors.append(refusal)
        return False

    def _send(self, batch: list[Change]) -> list[Change]:
        keys = [(self.pull.me, change.kind, change.key) for change in batch]
        rows = server.look_up(self.connection, "items", "project, stamp, body", keys)
        theirs = {key[1:]: Held(*columns) for key, *columns in rows}
        pages: dict[str, dict[int, str]] = {}
        for (_, _, key), number, stamp in server.look_up(self.connection, "pages", "number, stamp", keys):
            pages.setdefault(key, {})[number] = stamp
        unseen = [
            (self.pull.me, kind, key)
            for (kind, key), (_, stamp, body) in theirs.items()
            if stamp != self.pending.known.get((kind, key)) and (kind != "session" or body is None)
        ]
        if unseen:
            self.pull.take(unseen)
        self._take_marks(theirs)
        done = []
        # A session's row and its events must be of one moment.
        with self.db.reading(), self.connection.pipeline():
            for change in batch:
                held = theirs.get(change[:2], Held(None, None, ""))
                if held.body is None:
                    done.append(change._replace(stamp=FORGOTTEN))
                elif sent := self._one(change, held, pages.get(change.key, {})):
                    done.append(sent)
        return done

    def _take_marks(self, theirs: dict[tuple[str, str], Held]) -> None:
        """Those that the user's other machines have set since, which must not be written over."""
        with self.db.writing():
            for (kind, key), held in theirs.items():
                if kind == "session" and held.stamp != self.pending.known.get((kind, key)):
                    item = _parsed(held.body)
                    if isinstance(item, portable.Session) and key_of(item) == key:
                        self.pull.incoming.take_marks(item)

    def _send_marks(self, change: Change, held: Held, item: portable.Item, theirs: object) -> None:
        """Of a session whose events are another machine's to send."""
        if not (isinstance(item, portable.Session) and isinstance(theirs, portable.Session)):
            return
        now = marks.laid_over(theirs, item) if item.marked > theirs.marked else theirs
        now = now.model_copy(update={"notes": noted.joined(theirs, item)})
        if change.project and now != theirs and self._may_write(held.project):
            body = now.line()
            stamp = f"{_without_marks(held.stamp)}{MARKED}{derived_id(body)[:16]}"
            self.connection.execute(_ITEM, [change.kind, change.key, held.project, stamp, body])
            self.report.count(change.kind)

    def _one(self, change: Change, held: Held, pages: dict[int, str]) -> Change | None:
        """`held` and `pages` are what the server has. Returns what it has afterwards."""
        kind, key, execute = change.kind, change.key, self.connection.execute
        only_thinned = kind == "session" and change.project is None and change.stamp != WITHDRAWN
        if held.stamp is None and (change.stamp == FORGOTTEN or only_thinned):
            return change  # it went to another team store
        if change.stamp == WITHDRAWN and held.project != self.pending.misplaced[kind, key]:
            return None
        if change.stamp in (FORGOTTEN, WITHDRAWN):
            execute(f"DELETE FROM holdover.pages WHERE {_OWN_ROW}", [kind, key])
            execute(
                f"UPDATE holdover.items SET stamp = %s, body = NULL WHERE {_OWN_ROW}",
                [change.stamp, kind, key],
            )
            self.report.forgotten += 1
            return change._replace(stamp=FORGOTTEN)
        if kind != "session":  # it may have been joined with another machine's since
            change = change._replace(stamp=self.pending.stamp(kind, key))
        item = None
        with left_out(kind, key, self.report.errors):
            item, events = self._bundle(kind, key)
        if item is None:
            return None
        theirs, seen = _parsed(held.body), _without_marks(held.stamp) == self.pending.known.get((kind, key))
        is_there = held.stamp == change.stamp and not (theirs and portable.is_laxly_redacted(theirs))
        if is_there:
            return change
        if _is_behind(item, theirs, seen=seen) or (kind == "session" and sharing.is_pulled(self.db, key)):
            self._send_marks(change, held, item, theirs)
            return change
        if only_thinned:
            if not (isinstance(theirs, portable.Session) and isinstance(item, portable.Session)):
                return None
            if not self._may_write(held.project):
                return None
            item, change = _thinned(theirs, item), change._replace(project=held.project)
            events = (event for event in events if event.at <= theirs.last_at)
        execute(_ITEM, [kind, key, change.project, change.stamp, item.line()])
        number = 0
        for number, page in enumerate(_pages(events), 1):
            if (mark := derived_id(page)) != pages.get(number):
                execute(_PAGE, [key, number, mark, page])
        if len(pages) > number:
            execute(f"DELETE FROM holdover.pages WHERE {_OWN_ROW} AND number > %s", [kind, key, number])
        self.report.count(kind)
        return change

    def _bundle(self, kind: str, key: str) -> tuple[portable.Item | None, Iterable[portable.Event]]:
        """None if it has been forgotten meanwhile."""
        db, outgoing = self.db, self.outgoing
        if kind == "session":
            agent, _, session = key.partition(":")
            if stored := sessions.by_id(db, UNRESTRICTED, agent, session):
                return outgoing.session(stored), outgoing.events(stored)
        elif kind == "memory":
            if (memory := sharing.memory(db, key)) and memory.state not in memories.ERASED:
                return outgoing.memory(memory), ()
        elif (skill := sharing.skill(db, key)) and skill.name:
            return outgoing.skill(skill), ()
        return None, ()


def _parsed(body: str | None) -> portable.Item | portable.Event | None:
    try:
        return portable.parse(body) if body else None
    except portable.BadRecord:
        return None


def _without_marks(stamp: str | None) -> str | None:
    return stamp and stamp.partition(MARKED)[0]


def _thinned(theirs: portable.Session, ours: portable.Session) -> portable.Session:
    """The session's record, with nothing newer than the server has."""
    changes = {
        name: getattr(theirs, name) for name in ("place", "branch", "ended", "last_at", "thread_marks")
    }
    changes |= {name: None for name in ("title", "named") if getattr(theirs, name) != getattr(ours, name)}
    return ours.model_copy(update=changes | {"notes": noted.without_forgotten(theirs, ours)})


def _is_behind(item: portable.Item, theirs: object, *, seen: bool) -> bool:
    """Whether another machine, with a copy of the same transcript, has pushed more of the session."""
    if not (isinstance(item, portable.Session) and isinstance(theirs, portable.Session)):
        return False
    return theirs.ended > item.ended and not (seen and theirs.machine == item.machine)


def _pages(events: Iterable[portable.Event]) -> Iterator[str]:
    lines: list[str] = []
    size = 0
    for event in events:
        lines.append(event.line())
        if (size := size + len(lines[-1])) >= PAGE:
            yield "\n".join(lines)
            lines, size = [], 0
    if lines:
        yield "\n".join(lines)
