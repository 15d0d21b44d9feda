"""Setting aside a project whose folder now holds another.

Its sessions, memories and skills are filed as if `app` had been renamed to `app (former 1)` and deleted. So
whatever goes by folders keeps the two apart, and finds the former again in another checkout of it.
"""

from __future__ import annotations

import os
from dataclasses import replace
from itertools import count

from holdover.store import events, folders, imported, sessions
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.store.replaced import Occupant
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.system import origins, repo
from holdover.system.paths import former, former_root, within
from holdover.system.repo import Checkout

MOST_FILES = 200  # of a session's, that are looked for in a repository


class Aside:
    """The place of one former project. `was` is where its root used to be."""

    def __init__(self, db: Database, path: str, was: str) -> None:
        self.db = db
        self.path = path
        self.was = was

    @classmethod
    def new(cls, db: Database, was: str, known: Folder, until: float | None) -> Aside:
        """`known` is a folder of it. Sessions that began before `until` are its own, if read later."""
        path = next(name for number in count(1) if not folders.get(db, name := former(was, number)))
        db.run("INSERT OR REPLACE INTO former_folders VALUES (?, ?, ?)", path, was, until)
        aside = cls(db, path, was)
        aside.add(replace(known, path=was, real=was))
        return aside

    def add(self, folder: Folder) -> str:
        """File a folder here, with what was known of its repository. Returns its new path."""
        if folder.root and not within(folder.root, self.was):  # it only lay in a repository further up
            folder = Folder(folder.path, folder.real)
        filed = replace(folder, path=self.moved(folder.path), real=self.moved(folder.real))
        filed.root = folder.root and self.moved(folder.root)
        if folder.repository and within(folder.repository, self.was):
            filed.repository = self.moved(folder.repository)
        if not folders.get(self.db, filed.path):
            folders.save(self.db, filed)
        return filed.path

    def moved(self, path: str) -> str:
        """A path that led there through a link only gets the same ending."""
        if within(path, self.was):
            return self.path + path[len(self.was) :]
        return path + self.path[len(self.was) :]

    def top(self) -> Folder:
        return folders.get(self.db, self.path) or Folder(self.path, self.path)

    def place_of(self, path: str) -> str:
        """Where a folder is filed that may have been seen only since the project left."""
        if not folders.get(self.db, filed := self.moved(path)):
            now = folders.get(self.db, path) or Folder(path, path)
            folders.save(self.db, replace(self.top(), path=filed, real=self.moved(now.real)))
        return filed


def set_aside(occupant: Occupant, displaced: list[Folder]) -> None:
    """Move these folders, with all that is filed under them."""
    db, top = occupant.db, occupant.top
    asides: list[Aside] = []
    # The first folder of each project says what repository it was.
    for folder in sorted(
        displaced, key=lambda f: (top not in (f.root, f.real), not within(f.real, top), f.real)
    ):
        aside = next((each for each in asides if within(folder.real, each.was)), None)
        if asides and not aside and within(folder.repository or "", asides[0].was):  # a linked worktree
            folders.save(db, replace(folder, repository=asides[0].moved(folder.repository or "")))
            continue
        if not aside:
            is_its_own = folder.root and (within(folder.root, top) or not occupant.checkout)
            was = folder.root if folder.root and is_its_own else top
            # Nothing of this machine's ran in another machine's folder.
            until = 0.0 if imported.is_away(folder) else occupant.arrived(was)
            asides.append(aside := Aside.new(db, was, folder, until))
        place = aside.add(folder)
        for table, column in (("sessions", "cwd"), ("memories", "project"), ("skills", "project")):
            db.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", place, folder.path)
        folders.save(db, folders.look_at(folder.path))
    for aside in asides:
        db.run("DELETE FROM sightings WHERE path = ?", aside.was)


def file_session(db: Database, number: int, filed: str | None, remote: str | None) -> None:
    """After a session is read. `filed` is its folder until then, and `remote` the one that it recorded."""
    sql = """SELECT 1 FROM sessions JOIN folders ON folders.path = cwd WHERE number = ? AND (
        EXISTS (SELECT 1 FROM former_folders)
        OR started < (SELECT cloned FROM sightings WHERE sightings.path = root))"""
    if not db.value(sql, number):
        return
    stored = sessions.by_number(db, UNRESTRICTED, number)
    if not stored or not (folder := folders.get(db, stored.cwd)) or former_root(folder.path):
        return
    if not (
        aside := _filed_in(db, filed)
        or _by_time(db, stored, folder)
        or _by_traces(db, stored, folder, remote)
    ):
        return
    _move(db, stored, folder.path if _made_the_clone(db, stored, aside) else aside.place_of(folder.path))


def upgrade(db: Database) -> None:
    """Format 1 noted only when the former repository's last session ended, and kept nothing else of it."""
    for name, ended in db.rows("SELECT name, value FROM meta WHERE name LIKE 'replaced %'"):
        db.run("DELETE FROM meta WHERE name = ?", name)
        known = folders.where(db, "repository = ?", repository := name.removeprefix("replaced "))
        for root in {folder.root for folder in known if folder.root and within(repository, folder.root)}:
            occupant = Occupant(db, root)
            until = max(ended, occupant.born if occupant.top == root else 0.0)
            _move_earlier(db, Aside.new(db, root, Folder(root, root, root, repository), until), until, ended)


def _filed_in(db: Database, cwd: str | None) -> Aside | None:
    """A session that is resumed in the new project still holds the former's work."""
    row = db.row("SELECT path, was FROM former_folders WHERE path = ?", former_root(cwd or ""))
    return Aside(db, *row) if row else None


def _by_time(db: Database, stored: Stored, folder: Folder) -> Aside | None:
    sql = "SELECT path, was, until FROM former_folders WHERE until > ? ORDER BY until"
    for path, was, until in db.rows(sql, stored.started):
        is_nested = folder.root and folder.root != was and within(folder.root, was)
        if within(folder.real, was) and not is_nested and _predates(db, stored, until):
            return Aside(db, path, was)
    return None


def _by_traces(db: Database, stored: Stored, folder: Folder, remote: str | None) -> Aside | None:
    """For a session from before this clone was made, in a folder that was not seen until after that."""
    cloned = db.value("SELECT cloned FROM sightings WHERE path = ?", folder.root)
    if not (cloned and _predates(db, stored, cloned) and (checkout := repo.locate(folder.root or ""))):
        return None
    root = checkout.root
    unknown = Folder(root, root, root, os.path.join(root, ".git"))
    if repo.is_hosted(remote) and repo.is_hosted(folder.remote):
        if remote in repo.remotes(checkout).values():
            return None
        aside = Aside.new(db, root, replace(unknown, remote=remote), cloned)
        _move_earlier(db, aside, cloned)
        return aside
    if not _worked_on_other_files(db, stored, folder, checkout):
        return None
    # That is too little to judge the folder's other sessions by.
    path = db.value("SELECT path FROM former_folders WHERE was = ? AND until ISNULL", root)
    return Aside(db, path, root) if path else Aside.new(db, root, unknown, None)


def _worked_on_other_files(db: Database, stored: Stored, folder: Folder, checkout: Checkout) -> bool:
    """Whether it read or edited files, and this repository has never had any of them."""
    sql = f"""SELECT DISTINCT iif(kind = 'edit', text, json_extract(data, '$.read')) FROM events
        WHERE {events.OF_SESSION} AND kind IN ('edit', 'tool') LIMIT {MOST_FILES}"""
    touched = (path for (path,) in db.rows(sql, *events.bounds(stored.number)) if path)
    resolved = (
        folder.real + path[len(folder.path) :] if within(path, folder.path) else path for path in touched
    )
    paths = [os.path.relpath(path, checkout.root) for path in resolved if within(path, checkout.root)]
    return bool(paths) and origins.ever_had(checkout, paths) is False


def _predates(db: Database, stored: Stored, moment: float) -> bool:
    """Whether its transcript began before a moment of this machine's clock.

    If all its records say so and yet the file was written later, they go by another clock.
    """
    sql = "SELECT path, name FROM sources WHERE session = ? AND +agent = ?"
    source = db.row(sql, stored.id, stored.agent)
    if not source or stored.started >= moment:
        return False
    path, in_database = source
    try:
        return bool(in_database) or stored.ended > moment or os.stat(path).st_mtime <= moment
    except OSError:
        return True


def _made_the_clone(db: Database, stored: Stored, aside: Aside) -> bool:
    """A session that clones into its own plain folder goes on in that repository."""
    top, until = aside.top(), db.value("SELECT until FROM former_folders WHERE path = ?", aside.path)
    sql = f"SELECT 1 FROM events WHERE {events.OF_SESSION} AND kind = 'command' AND text LIKE '% clone %'"
    is_plain = not (top.root or top.remote)
    return bool(is_plain and until and stored.ended >= until and db.value(sql, *events.bounds(stored.number)))


def _move(db: Database, stored: Stored, place: str) -> None:
    """With the memories and skills that came from it."""
    db.run("UPDATE sessions SET cwd = ? WHERE number = ?", place, stored.number)
    root = former_root(place) or db.value("SELECT coalesce(root, path) FROM folders WHERE path = ?", place)
    was = db.value("SELECT was FROM former_folders WHERE path = ?", root) or root
    own = "agent = ?3 AND session = ?4"
    there = "(project = ?2 OR project IN (SELECT path FROM former_folders WHERE was = ?2))"
    drafted = f"id IN (SELECT skill FROM skill_versions WHERE number = 1 AND {own})"
    for table, condition in (("memories", own), ("skills", drafted)):
        sql = f"UPDATE {table} SET project = ?1 WHERE {there} AND {condition}"
        db.run(sql, root, was, stored.agent, stored.id)


def _move_earlier(db: Database, aside: Aside, until: float, surely: float = 0.0) -> None:
    """What was filed there before `until`, though the folder is on record as the new project's."""
    for folder in folders.every(db):
        if not within(folder.real, aside.was) or folder.root not in (None, aside.was):
            continue
        for stored in list(sessions.made_in(db, UNRESTRICTED, folder.path)):
            if stored.ended <= surely or _predates(db, stored, until):
                _move(db, stored, aside.place_of(folder.path))
        for table, history, kind in (
            ("memories", "memory_changes", "memory"),
            ("skills", "skill_versions", "skill"),
        ):
            sql = f"""UPDATE {table} SET project = ? WHERE project = ?
                AND (SELECT min(time) FROM {history} WHERE {kind} = {table}.id) < ?
                AND id NOT IN (SELECT id FROM authors)"""
            db.run(sql, aside.path, folder.path, until)
