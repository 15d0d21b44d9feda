"""Sending what has changed here. A batch is one transaction, and sending it twice does no harm."""

from collections.abc import Iterable, Iterator

from holdover.store import memories, sessions, skills
from holdover.team import portable, server, settings
from holdover.team.merging import derived_id
from holdover.team.outgoing import Outgoing, left_out
from holdover.team.pending import Change, Pending
from holdover.team.pull import BATCH, Pull
from holdover.team.records import Transfer
from holdover.team.settings import FORGOTTEN, OWN, UNSURE

PAGE = 2**17  # characters of events; of a session that has grown, only the last pages are sent

_ITEM = """INSERT INTO holdover.items (kind, key, project, stamp, body) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (owner, kind, key)
    DO UPDATE SET project = excluded.project, stamp = excluded.stamp, body = excluded.body"""
_PAGE = """INSERT INTO holdover.pages (kind, key, number, stamp, body) VALUES ('session', %s, %s, %s, %s)
    ON CONFLICT (owner, kind, key, number) DO UPDATE SET stamp = excluded.stamp, body = excluded.body"""
_OWN_ROW = "owner = current_user AND kind = %s AND key = %s"


class Push:
    def __init__(self, outgoing: Outgoing, pending: Pending, pull: Pull) -> None:
        self.outgoing = outgoing
        self.pending = pending
        self.pull = pull
        self.db = outgoing.db
        self.connection = pull.connection
        self.report = Transfer(errors=pull.incoming.report.errors)

    def run(self, changes: list[Change]) -> Transfer:
        given = server.given(self.connection)
        if settings.EVERY_PROJECT not in given:
            refused = {change.project for change in changes if change.project} - set(given)
            changes = [change for change in changes if change.project not in refused]
            self.report.errors += [
                f"{project} was not pushed: the team store's owner has not given it to {self.pull.me}"
                for project in sorted(refused)
            ]
        for start in range(0, len(changes), BATCH):
            batch = changes[start : start + BATCH]
            # Noted beforehand, or what a killed push has left on the server could not be forgotten there.
            with self.db.writing():
                for change in batch:
                    if change[:2] not in self.pending.known:
                        settings.note(self.db, OWN, change.kind, change.key, UNSURE)
            with self.connection.transaction():
                # One person's machines take turns, so that none overwrites what it has not seen.
                lock = "SELECT pg_advisory_xact_lock(hashtext('holdover.push'), hashtext(current_user))"
                self.connection.execute(lock)
                done = self._send(batch)
            with self.db.writing():
                for change in done:
                    settings.note(self.db, OWN, change.kind, change.key, change.stamp)
        return self.report

    def _send(self, batch: list[Change]) -> list[Change]:
        keys = [(self.pull.me, change.kind, change.key) for change in batch]
        rows = server.look_up(self.connection, "items", "stamp, body", keys)
        theirs = {key[1:]: (stamp, body) for key, stamp, body in rows}
        pages: dict[str, dict[int, str]] = {}
        for (_, _, key), number, stamp in server.look_up(self.connection, "pages", "number, stamp", keys):
            pages.setdefault(key, {})[number] = stamp
        unseen = [
            (self.pull.me, kind, key)
            for (kind, key), (stamp, body) in theirs.items()
            if stamp != self.pending.known.get((kind, key)) and (kind != "session" or body is None)
        ]
        if unseen:
            self.pull.take(unseen)
        done = []
        self.db.run("BEGIN")  # a session's row and its events must be of one moment
        try:
            with self.connection.pipeline():
                for change in batch:
                    stamp, body = theirs.get(change[:2], (None, ""))
                    if body is None:
                        done.append(change._replace(stamp=FORGOTTEN))
                    elif sent := self._one(change, stamp, body, pages.get(change.key, {})):
                        done.append(sent)
        finally:
            self.db.run("ROLLBACK")
        return done

    def _one(self, change: Change, stamp: str | None, body: str, pages: dict[int, str]) -> Change | None:
        """`stamp`, `body` and `pages` are what the server has. Returns what it has afterwards."""
        kind, key, execute = change.kind, change.key, self.connection.execute
        if change.stamp == FORGOTTEN:
            execute(f"DELETE FROM holdover.pages WHERE {_OWN_ROW}", [kind, key])
            execute(
                f"UPDATE holdover.items SET stamp = %s, body = NULL WHERE {_OWN_ROW}", [FORGOTTEN, kind, key]
            )
            self.report.forgotten += 1
            return change
        if kind != "session":  # it may have been joined with another machine's since
            change = change._replace(stamp=self.pending.stamp(kind, key))
        item = None
        with left_out(kind, key, self.report.errors):
            item, events = self._bundle(kind, key)
        if item is None:
            return None
        theirs = _parsed(body)
        is_there = stamp == change.stamp and not (theirs and portable.is_laxly_redacted(theirs))
        if is_there or _is_behind(item, theirs, seen=stamp == self.pending.known.get((kind, key))):
            return change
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
            for stored in sessions.where(db, "agent = ? AND id = ?", *key.partition(":")[::2]):
                return outgoing.session(stored), outgoing.events(stored)
        elif kind == "memory":
            for memory in memories.where(db, f"id = ? AND {memories.NOT_ERASED}", key):
                return outgoing.memory(memory), ()
        elif row := db.row("SELECT * FROM skills WHERE id = ? AND name NOT NULL", key):
            return outgoing.skill(skills.Row(*row)), ()
        return None, ()


def _parsed(body: str) -> portable.Item | portable.Event | None:
    try:
        return portable.parse(body) if body else None
    except portable.BadRecord:
        return None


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
