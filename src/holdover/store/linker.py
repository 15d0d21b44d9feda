"""Keeping threads up with the sessions. Each session follows one earlier session, or none.

Sessions are read in any order, so linking is a step of its own, over those that `threads_due` lists.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection
from hashlib import blake2b

from holdover.digest import requests
from holdover.store import events, folders, imported, loops, notes, sessions, threads
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import JSON_LIST, UNRESTRICTED
from holdover.threads import cues, linking, opening
from holdover.threads.carried import Lasting
from holdover.threads.cues import Cues
from holdover.threads.linking import Earlier, Newcomer

BATCH = 200  # sessions in one transaction
ALONGSIDE = 5  # sessions after one that has grown, which may have begun while it ran
HANDOVER_SECONDS = 3600  # some agents record a session only at its first prompt
BY_ANCHOR = 200


def catch_up(db: Database, within: Collection[str] | None = None, most: int | None = None) -> None:
    """Link what is due; or only in these folders, and only the newest so many."""
    sql = """SELECT number FROM threads_due JOIN sessions ON number = session
        WHERE ?1 ISNULL OR cwd ISNULL OR chat NOT NULL OR cwd IN (SELECT value FROM json_each(?1))
        ORDER BY ended DESC LIMIT ?2"""
    chosen = None if within is None else json.dumps(list(within))
    due = [number for (number,) in db.rows(sql, chosen, most or -1)][::-1]
    projects = _folders(db) if due else {}
    for start in range(0, len(due), BATCH):
        with db.writing():
            _link(db, _still_due(db, due[start : start + BATCH]), projects)


def _still_due(db: Database, numbers: list[int]) -> list[int]:
    """Whoever held the lock before us may have linked the same sessions."""
    sql = "SELECT session FROM threads_due WHERE session IN (SELECT value FROM json_each(?))"
    waiting = {number for (number,) in db.rows(sql, json.dumps(numbers))}
    return [number for number in numbers if number in waiting]


def _folders(db: Database) -> dict[str, folders.Folder]:
    """By path. A repository of dotfiles in the home folder does not make one project of all below it."""
    homes = folders.homes(db)
    return {
        each.path: folders.Folder(each.path, each.real) if each.root in homes else each
        for each in folders.every(db)
    }


def _link(db: Database, due: list[int], known: dict[str, folders.Folder]) -> None:
    groups: dict[tuple[str | None, ...], _Group] = {}
    new: list[str] = []
    for number in due:
        if stored := sessions.by_number(db, UNRESTRICTED, number):
            if not threads.id_of(db, stored):
                new.append(threads.key(stored))
            owner, project = imported.owner(db, number), _project(known, stored.cwd)
            whose = (owner, stored.chat, None if stored.chat else project)
            if whose not in groups:
                paths = [stored.cwd, *(path for path in known if _project(known, path) == project)]
                groups[whose] = _Group(db, sessions.peers(db, paths, stored.chat, owner), known)
            groups[whose].take(stored)
    for group in groups.values():
        group.link()
    db.run(f"DELETE FROM threads_due WHERE session IN {JSON_LIST}", json.dumps(due))
    # A session can come later than one that was joined to it, and in another project.
    if new and (waiting := set(threads.marked_to_follow(db, new)).difference(due)):
        _link(db, sorted(waiting), known)


def may_follow(db: Database, stored: Stored, earlier: Stored) -> bool:
    """The user can take up anyone's work, but a colleague's marks reach only that colleague's sessions."""
    return imported.owner(db, stored.number) in (None, imported.owner(db, earlier.number))


def _project(known: dict[str, folders.Folder], cwd: str | None) -> str | None:
    folder = known.get(cwd or "")
    return (folder.remote or folder.repository or folder.root or folder.real) if folder else cwd


def began(stored: Stored) -> tuple[float, int]:
    return stored.forked or stored.started, stored.number


class _Group:
    """One person's sessions in one project or chat, in the order in which they began."""

    def __init__(self, db: Database, peers: list[Stored], known: dict[str, folders.Folder]) -> None:
        self.db = db
        self.known = known
        self.sessions = sorted(peers, key=began)
        self.places = {stored.number: place for place, stored in enumerate(self.sessions)}
        self.due: set[int] = set()  # places
        self.by_branch: dict[str | None, list[int]] = defaultdict(list)
        for place, stored in enumerate(self.sessions):
            self.by_branch[stored.branch].append(place)
        self._cues: dict[int, Cues | None] = {}
        self._threads: dict[int, str] = {}

    def take(self, stored: Stored) -> None:
        """Draw its cues. It has to be linked, and so have those that may have overlooked it."""
        is_new = not threads.id_of(self.db, stored)
        drawn = self._cues[stored.number] = _draw(self.db, stored)
        if (place := self.places.get(stored.number)) is None:
            return  # a subagent or a bare copy, which stays by itself
        reach = linking.WINDOW if is_new else ALONGSIDE
        self.due.update(range(place, min(place + 1 + reach, len(self.sessions))))
        if is_new:
            sharing = (self.places.get(n, 0) for n in threads.holding(self.db, drawn.anchors, BY_ANCHOR))
            later_on_branch = self.by_branch[drawn.branch] if drawn.branch else []
            self.due.update(other for other in (*sharing, *later_on_branch) if other > place)

    def link(self) -> None:
        for place in sorted(self.due):
            stored = self.sessions[place]
            if own := self._cues_of(stored):
                self._follow(stored, self._followed(place, own))

    def _followed(self, place: int, own: Cues) -> Stored | None:
        """What the user set comes first, then what is certain, then what the opening suggests."""
        db, stored = self.db, self.sessions[place]
        marks = threads.marks(db, threads.key(stored))
        if marks.follows == threads.ALONE:
            return None
        if joined := self._earlier_named(marks.follows, stored):
            return joined
        origin = (
            sessions.predecessor(db, UNRESTRICTED, stored)
            if stored.continues or stored.opening_plan
            else None
        )
        if origin and began(origin) < began(stored):
            if not stored.opening_plan or stored.inherited or origin.closing_plan == stored.opening_plan:
                return origin
            own.opening.transcripts.append(origin.id)
        if handed_over := self._handed_over(place):
            return handed_over
        briefed_on = self._earlier_named(marks.briefed_on, stored)
        if briefed_on and (theirs := self._cues_of(briefed_on)) and linking.went_on(own, theirs):
            return briefed_on
        on_shared_branch = bool(stored.branch) and not own.branch
        new = Newcomer(own.opening, stored.started, own.branch, on_shared_branch, stored.headless, cues=own)
        found = linking.link(new, self._possible(place, own))
        return self.sessions[self.places[found.earlier.number]] if found and not found.rivals else None

    def _earlier_named(self, key: str | None, stored: Stored) -> Stored | None:
        agent, _, session = (key or "").partition(":")
        found = sessions.by_id(self.db, UNRESTRICTED, agent, session) if key else None
        is_earlier = found and began(found) < began(stored) and may_follow(self.db, stored, found)
        return found if is_earlier else None

    def _handed_over(self, place: int) -> Stored | None:
        """`resume --in` needs no hook, so the next session to begin is taken for the one that it started."""
        started = self.sessions[place].started
        previous = self.sessions[place - 1].started if place else 0.0
        numbers = loops.handed_over_between(self.db, max(started - HANDOVER_SECONDS, previous), started + 1)
        places = (self.places.get(number, place) for number in numbers)
        return next((self.sessions[other] for other in places if other < place), None)

    def _possible(self, place: int, own: Cues) -> list[Earlier]:
        stored = self.sessions[place]
        places = set(range(max(place - linking.WINDOW, 0), place))
        places.update(
            self.places.get(n, place) for n in threads.holding(self.db, own.opening.anchors, BY_ANCHOR)
        )
        if own.branch:
            on_branch = [other for other in self.by_branch[own.branch] if other < place]
            places.update(on_branch[:1] + on_branch[-linking.MANY_ON_BRANCH :])
        found, checkout = [], self._checkout(stored)
        for other in (self.sessions[each] for each in sorted(places) if each < place):
            if other.ending == "empty" or not (theirs := self._cues_of(other)):
                continue
            active = other.ended
            if active > stored.started:  # it ran alongside, or was resumed later
                active = events.last_time(self.db, other.number, before=stored.started) or other.started
            here = bool(stored.chat) or self._checkout(other) == checkout
            thread = self._threads[other.number]
            found.append(
                Earlier(other.number, other.id, thread, other.started, active, theirs, here, other.headless)
            )
        return found

    def _checkout(self, stored: Stored) -> str | None:
        folder = self.known.get(stored.cwd or "")
        return (folder and folder.root) or stored.cwd

    def _cues_of(self, stored: Stored) -> Cues | None:
        """None for a session that has yet to be taken."""
        if stored.number not in self._threads:
            row = threads.cues(self.db, stored.number)
            if row is None:
                return None
            self._threads[stored.number] = row[0]
            if stored.number not in self._cues:
                self._cues[stored.number] = Cues.load(row[1])
        return self._cues[stored.number]

    def _follow(self, stored: Stored, earlier: Stored | None) -> None:
        """Those that follow it go with it."""
        db, follows = self.db, earlier.number if earlier else None
        sql = "SELECT name, thread, follows FROM thread_links WHERE session = ?"
        name, before, followed = db.row(sql, stored.number)
        thread = (earlier and threads.id_of(db, earlier)) or name
        if follows != followed:
            db.run("UPDATE thread_links SET follows = ? WHERE session = ?", follows, stored.number)
        if thread != before:
            loops.look_again(db, before)
            sql = """WITH RECURSIVE after (number) AS (
                    VALUES (?) UNION SELECT session FROM after JOIN thread_links ON follows = number
                ) SELECT number FROM after"""
            moved = [number for (number,) in db.rows(sql, stored.number)]
            db.run(
                f"UPDATE thread_links SET thread = ? WHERE session IN {JSON_LIST}", thread, json.dumps(moved)
            )
            self._threads.update({number: thread for number in moved if number in self._threads})
        # It may have been left something by the others, or be open only on the user's word.
        if earlier or threads.marks(db, threads.key(stored)).reopened:
            loops.look_again_at(db, stored)
        if notes.of_session(db, stored):
            loops.look_again(db, thread)


def _draw(db: Database, stored: Stored) -> Cues:
    digest = sessions.digest(db, stored)
    first = events.around(db, stored.number, digest.opening) if digest.opening else []
    prompt = f"{requests.worded(first[0])}\n{first[0].data.get('pasted', '')}" if first else ""
    # A session with no request was started on a brief, or its first prompt was not recorded.
    drawn = cues.of(stored.id, digest, opening.read(prompt) if prompt.strip() else opening.Opening("own"))
    for note in notes.of_session(db, stored)[-1:]:  # whoever leaves one has work to hand on
        cues.add_note(drawn, note.content.parts(), [*note.content.open, note.content.next or ""])
    name = threads.PREFIX + blake2b(threads.key(stored).encode(errors="replace"), digest_size=5).hexdigest()
    db.run(
        """INSERT INTO thread_links VALUES (?1, ?2, ?2, NULL, ?3, ?4, ?5)
        ON CONFLICT DO UPDATE SET weight = ?3, lasting = ?4, cues = ?5""",
        stored.number,
        name,
        drawn.weight,
        Lasting.of(digest).dump(),
        drawn.dump(),
    )
    db.run_many(
        "INSERT OR IGNORE INTO thread_anchors VALUES (?, ?)", [(a, stored.number) for a in drawn.anchors]
    )
    return drawn
