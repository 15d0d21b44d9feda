"""Sessions that were imported or pulled, and the folders of other machines."""

from __future__ import annotations

import os

from holdover.light import light_dataclass
from holdover.store import folders, sessions, threads
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.system.repo import is_hosted

OWN = "NOT EXISTS (SELECT 1 FROM arrivals WHERE session = number AND owner NOT NULL)"


@light_dataclass
class Arrival:
    """A row of `arrivals`. `owner` is a colleague's role, or None for the user's own."""

    owner: str | None
    machine: str | None
    pulled: bool


def get(db: Database, number: int) -> Arrival | None:
    row = db.row("SELECT owner, machine, pulled FROM arrivals WHERE session = ?", number)
    return Arrival(*row) if row else None


def owner(db: Database, number: int) -> str | None:
    """The colleague whose session it is."""
    arrival = get(db, number)
    return arrival.owner if arrival else None


def save(db: Database, number: int, arrival: Arrival) -> None:
    sql = "INSERT OR REPLACE INTO arrivals VALUES (?, ?, ?, ?)"
    db.run(sql, number, arrival.owner, arrival.machine, arrival.pulled)


def give_way(db: Database, agent: str, session: str) -> None:
    """The session's transcript is about to be read. The user's own copy stays, for its event numbers."""
    sql = "SELECT number, owner FROM sessions JOIN arrivals ON session = number WHERE id = ? AND agent = ?"
    for number, colleague in db.rows(sql, session, agent):
        db.run("DELETE FROM arrivals WHERE session = ?", number)
        if colleague:
            sessions.delete(db, number)
            threads.delete_marks(db, f"{agent}:{session}")


def is_away(folder: Folder) -> bool:
    """Whether this is a checkout on another machine: one here has a git folder."""
    return bool(folder.root) and not folder.repository


def same_repository(one: Folder, other: Folder) -> bool:
    if one.remote and one.remote == other.remote:
        return True
    by_commit = not (is_hosted(one.remote) and is_hosted(other.remote))
    return by_commit and one.root_commit is not None and one.root_commit == other.root_commit


def checkout_here(db: Database, path: str) -> str | None:
    """A known checkout of the repository that another machine has at `path`."""
    away = folders.get(db, path)
    if not away or not is_away(away):
        return None
    roots = (f.root for f in folders.every(db) if f.repository and same_repository(away, f))
    return next((root for root in roots if root and os.path.isdir(root)), None)
