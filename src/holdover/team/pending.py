"""What the team store does not have yet, going by this machine's notes."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from holdover.config import Config
from holdover.store import folders, memories, skills
from holdover.store.database import Database
from holdover.system.paths import former_root, original
from holdover.team import settings
from holdover.team.merging import derived_id
from holdover.team.outgoing import author
from holdover.team.settings import FORGOTTEN, OWN, WITHDRAWN

_SESSIONS = """SELECT agent || ':' || id, cwd, version, last_at, events, ended, facts, length(fold),
        inherited, EXISTS (SELECT 1 FROM loops WHERE loops.session = number AND state = 'dismissed')
    FROM sessions JOIN digests ON digests.session = number LEFT JOIN arrivals ON arrivals.session = number
    WHERE chat IS NULL AND owner IS NULL AND NOT coalesce(pulled, 0)"""


class Change(NamedTuple):
    """`project` is None for what is global or forgotten, and for a session that only loses events."""

    kind: str
    key: str
    project: str | None
    stamp: str


class Pending:
    def __init__(self, db: Database, config: Config) -> None:
        self.db = db
        self.projects = settings.shared_folders(db, config)
        self.known = {key[1:]: stamp for key, stamp in settings.stamps(db).items() if key[0] == OWN}

    def forgotten(self) -> list[Change]:
        """Whole items, and the events that are erased from sessions whose project is no longer pushed."""
        changes = [Change(kind, key, None, FORGOTTEN) for kind, key in settings.to_forget(self.db)]
        sql = """SELECT agent || ':' || id, cwd, count(*) FROM erased_events JOIN sessions ON number = session
            WHERE number NOT IN (SELECT session FROM arrivals) GROUP BY number"""
        for key, cwd, erased in self.db.rows(sql):
            stamp = f"without {erased} events"
            if cwd not in self.projects and self.known.get(("session", key)) not in (None, stamp, FORGOTTEN):
                changes.append(Change("session", key, None, stamp))
        return changes

    @cached_property
    def misplaced(self) -> dict[tuple[str, str], str]:
        """What was pushed of former projects, with the name of the project that has taken their folder.

        It may have gone there before the two were told apart.
        """
        successors = {}
        for folder in folders.every(self.db):
            if (root := former_root(folder.path)) and (now := folders.get(self.db, original(root))):
                name = settings.project_name(now)
                if name and name != settings.project_name(folder):
                    successors[folder.path] = name
        return {
            (kind, key): successors[folder]
            for kind, key, folder, _ in (self._candidates() if successors else ())
            if folder in successors and self.known.get((kind, key)) not in (None, FORGOTTEN)
        }

    def withdrawn(self) -> list[Change]:
        return [Change(kind, key, None, WITHDRAWN) for kind, key in self.misplaced]

    def thinned(self) -> list[Change]:
        """The pushed sessions that have lost events since, as a fork does whose original is forgotten."""
        sql = "SELECT 'session', agent || ':' || id FROM erased_events JOIN sessions ON number = session"
        keys = self.known.keys() & self.db.rows(sql)
        return [change for change in self.changed() if change[:2] in keys] if keys else []

    def changed(self) -> Iterator[Change]:
        for kind, key, folder, stamp in self._candidates():
            may_leave = folder in self.projects or (folder is None and kind != "session")
            if may_leave and self.known.get((kind, key)) not in (stamp, FORGOTTEN):
                yield Change(kind, key, self.projects.get(folder or ""), stamp)

    def _candidates(self) -> Iterator[tuple[str, str, str | None, str]]:
        db = self.db
        for row in memories.where(db, f"chat IS NULL AND {memories.NOT_ERASED}"):
            touched = any(change[2] != "proposed" for change in memories.changes(db, row.id))
            if touched or not author(db, "memory", row.id):
                yield "memory", row.id, row.project, self.stamp("memory", row.id)
        for skill in skills.every(db):
            if not skill.chat and not author(db, "skill", skill.id):
                yield "skill", skill.id, skill.project, self.stamp("skill", skill.id)
        for key, cwd, *state in db.rows(f"{_SESSIONS} ORDER BY ended DESC"):
            yield "session", key, cwd, derived_id(*state)

    def stamp(self, kind: str, key: str) -> str:
        """Of a memory's or a skill's history, and so the same on every machine that has all of it."""
        sql = "SELECT id FROM memory_changes WHERE memory = ? ORDER BY id"
        if kind == "skill":
            sql = "SELECT time FROM skill_versions WHERE skill = ? ORDER BY time"
        return derived_id(*self.db.rows(sql, key))
