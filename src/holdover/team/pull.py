"""Fetching what has changed in the team store.

A row's `revision` is the number of the transaction that wrote it. Transactions commit in any order, so a pull
goes on from the oldest one that was still running at the last pull, and passes over what it has already.
"""

import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from holdover import agents
from holdover.reports import Transfer
from holdover.store import forget, imported, memories, sessions, sharing
from holdover.store.folders import Folder
from holdover.store.sharing import FORGOTTEN, OWN, UNSURE, WITHDRAWN, author
from holdover.store.sync import TRANSACTION_SECONDS
from holdover.store.viewer import UNRESTRICTED
from holdover.system.paths import former_root
from holdover.system.repo import normalise_remote
from holdover.team import merging, portable, server, settings
from holdover.team.incoming import Incoming
from holdover.team.portable import BadRecord
from holdover.team.server import Connection, Key
from holdover.version import __version__

BATCH = 200
IN_MEMORY = 16 * 2**20  # bytes of a batch; more go to a temporary file

# The role that owns the store is not held by its policies, so this repeats them.
_CHANGED = """SELECT owner, kind, key, stamp FROM holdover.items WHERE revision >= %(since)s
    AND (owner = current_user OR project = ANY(%(given)s) OR %(all)s AND project IS NOT NULL)
    ORDER BY revision"""


class Fetched(NamedTuple):
    """`owner` is empty for the user's own. A page is its number, and its offset and size in the spool."""

    owner: str
    kind: str
    key: str
    project: str | None
    stamp: str
    body: str | None
    pages: list[tuple[int, int, int]]


def key_of(item: portable.Item) -> str:
    return f"{item.agent}:{item.id}" if isinstance(item, portable.Session) else item.id


class Pull:
    def __init__(self, connection: Connection, incoming: Incoming) -> None:
        self.connection = connection
        self.incoming = incoming
        self.db = incoming.db
        self.me: str = server.value(connection, "SELECT current_user")
        self._thinned = False  # a session has come that had events erased

    def run(self) -> Transfer:
        db, connection, given = self.db, self.connection, server.given(self.connection)
        oldest, table = connection.execute(
            "SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint, 'holdover.items'::regclass::oid"
        ).fetchall()[0]
        # Any change in these may bring old rows into view. A restored server counts from lower down.
        exclude = self.incoming.config.settings.get("exclude")
        view = json.dumps([__version__, table, self.me, given, exclude])
        since = db.meta("remote.since") or 0
        since = since if view == db.meta("remote.view") and since <= oldest else 0
        known = sharing.stamps(db)
        rows = connection.execute(
            _CHANGED, {"since": since, "given": given, "all": settings.EVERY_PROJECT in given}
        )
        news = [row[:3] for row in rows if known.get((self._whose(row[0]), row[1], row[2])) != row[3]]
        for start in range(0, len(news), BATCH):
            with connection.transaction():
                connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                self.take(news[start : start + BATCH])
        if self._thinned:
            forget.erase_events(db, {})  # clears the search index and the backups of them
        with db.writing():
            db.set_meta("remote.since", oldest)
            db.set_meta("remote.view", view)
        return self.incoming.report

    def take(self, keys: Sequence[Key]) -> None:
        """Fetch all of these first, so that the store is never locked while the network is waited for."""
        with tempfile.SpooledTemporaryFile(IN_MEMORY) as spool:
            fetched = self._fetch(keys, spool)
            self._erase([row for row in fetched if row.body is None])
            queue = [row for row in reversed(fetched) if row.body is not None]
            while queue:
                with self.db.writing(durably=True):
                    until = time.monotonic() + TRANSACTION_SECONDS
                    while queue and time.monotonic() < until:
                        self._store(queue.pop(), spool)
                time.sleep(0.005)  # a waiting hook's turn

    def _whose(self, role: str) -> str:
        return OWN if role == self.me else role

    def _fetch(self, keys: Sequence[Key], spool: IO[bytes]) -> list[Fetched]:
        rows = server.look_up(self.connection, "items", "project, stamp, body", keys)
        found = {
            (owner, kind, key): Fetched(self._whose(owner), kind, key, project, stamp, body, [])
            for (owner, kind, key), project, stamp, body in rows
        }
        for key, number, body in server.look_up(self.connection, "pages", "number, body", keys):
            found[key].pages.append((number, spool.tell(), spool.write(body.encode())))
        return [found[key] for key in keys if key in found]

    def _store(self, row: Fetched, spool: IO[bytes]) -> None:
        """One bad row is named and left out. It must not keep everyone from pulling the others."""
        db, colleague = self.db, row.owner or None
        try:
            item = _checked(row)
        except BadRecord as error:
            self.incoming.leave_out(row.kind, row.key, colleague, error)
            return
        if item.owner and sharing.stamp(db, self._whose(item.owner), row.kind, row.key) == FORGOTTEN:
            return  # a copy of what its author has forgotten
        found = portable.numbered(item, _events(row, spool)) if isinstance(item, portable.Session) else ()
        if not self.incoming.take(item, found, colleague):
            return
        self._thinned |= isinstance(item, portable.Session) and bool(item.erased)
        # For a session that this machine pushes, the stamp stays that of what it last sent.
        if (stored := self._session(row)) and not row.owner:
            arrival = imported.get(db, stored.number)
            if not (arrival and arrival.pulled) and sharing.stamp(db, OWN, row.kind, row.key):
                return
        to_resend = not row.owner and portable.is_laxly_redacted(item)
        sharing.set_stamp(db, row.owner, row.kind, row.key, UNSURE if to_resend else row.stamp)

    def _session(self, row: Fetched) -> sessions.Stored | None:
        if row.kind != "session":
            return None
        agent, _, session = row.key.partition(":")
        return sessions.by_id(self.db, UNRESTRICTED, agent, session)

    def _erase(self, rows: list[Fetched]) -> None:
        """People erase their own things here, and nothing else."""
        db, gone, before = self.db, [], self.incoming.report.forgotten
        with db.writing(durably=True):
            for row in rows:
                if row.stamp == WITHDRAWN and not row.owner and self._is_set_aside(row):
                    continue  # this machine has it in its right place
                if stored := self._session(row):
                    arrival = imported.get(db, stored.number)
                    is_the_same = arrival or not agents.of_session(stored.agent).ids_repeat
                    if is_the_same and (not row.owner or (arrival and arrival.owner == row.owner)):
                        gone.append(stored)
                elif row.kind == "session" and not row.owner:
                    agent, _, session = row.key.partition(":")
                    if not agents.of_session(agent).ids_repeat:
                        sharing.add_forgotten_session(db, agent, session)
                elif row.owner in (OWN, author(db, row.kind, row.key)):
                    self.incoming.report.forgotten += self._erase_kept(row)
        self.incoming.report.forgotten += len(gone)
        if self.incoming.report.forgotten > before:
            forget.erase(db, gone)
        with db.writing():
            for row in rows:
                sharing.set_stamp(db, row.owner, row.kind, row.key, FORGOTTEN)

    def _is_set_aside(self, row: Fetched) -> bool:
        if stored := self._session(row):
            return bool(former_root(stored.cwd or ""))
        kept = sharing.skill(self.db, row.key) if row.kind == "skill" else sharing.memory(self.db, row.key)
        return bool(kept and former_root(kept.project or ""))

    def _erase_kept(self, row: Fetched) -> bool:
        db = self.db
        if row.kind == "skill":
            if (skill := sharing.skill(db, row.key)) and skill.name:
                self.incoming.collection.forget(skill)
                return True
            if not row.owner:
                sharing.add_forgotten_skill(db, row.key)
            return False
        known = sharing.memory(db, row.key)
        if not known and not row.owner:  # a colleague's copy must not bring it here later
            memories.save(db, memories.Row(row.key, "", "fact", "forgotten", None, None, 0), "forgotten", "")
        if not known or known.state in memories.ERASED:
            return False
        for each in (*merging.proposed_edits(db, row.key, row.owner), known):
            memories.erase(db, each, "forgotten")
        return True


def _checked(row: Fetched) -> portable.Session | portable.Memory | portable.Skill:
    """The server vouches for a row's owner and project, and for nothing in its body."""
    item = portable.parse(row.body or "")
    if isinstance(item, portable.Event | portable.Forgotten) or (item.type, key_of(item)) != (
        row.kind,
        row.key,
    ):
        raise BadRecord("it holds something other than its key says")
    place = item.place
    remote = normalise_remote(place.remote) if place and place.remote else None
    name = place and settings.project_name(Folder("", "", None, None, remote, place.root_commit))
    if item.chat or name != row.project:
        raise BadRecord("it does not belong to the project that it was pushed to")
    if isinstance(item, portable.Session):
        item.owner = row.owner or None
    return item


def _events(row: Fetched, spool: IO[bytes]) -> Iterator[portable.Item | portable.Event]:
    for _, offset, size in sorted(row.pages):
        spool.seek(offset)
        yield from map(portable.parse, spool.read(size).split(b"\n"))
