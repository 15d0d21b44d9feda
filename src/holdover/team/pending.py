"""What the team store does not have yet, going by this machine's notes."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from holdover.config import Config
from holdover.store import folders, memories, sharing, skills
from holdover.store.database import Database
from holdover.store.sharing import FORGOTTEN, OWN, WITHDRAWN, author
from holdover.system.paths import former_root, original
from holdover.team import settings
from holdover.team.merging import derived_id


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
        self.known = {key[1:]: stamp for key, stamp in sharing.stamps(db).items() if key[0] == OWN}

    def forgotten(self) -> list[Change]:
        """Whole items, and the events that are erased from sessions whose project is no longer pushed."""
        changes = [Change(kind, key, None, FORGOTTEN) for kind, key in sharing.to_forget(self.db)]
        for key, cwd, erased in sharing.erased_event_counts(self.db):
            stamp = f"without {erased} events"
            is_pushed = cwd in self.projects and key not in self._mixed
            if not is_pushed and self.known.get(("session", key)) not in (None, stamp, FORGOTTEN):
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

    @cached_property
    def _mixed(self) -> set[str]:
        """The sessions that moved from one project to another. Neither's colleagues may see all of one."""
        return {
            key
            for key, cwd, left in sharing.folders_left(self.db)
            if any(self.projects.get(folder) != self.projects.get(cwd or "") for folder in left)
        }

    def withdrawn(self) -> list[Change]:
        return [Change(kind, key, None, WITHDRAWN) for kind, key in self.misplaced]

    def thinned(self) -> list[Change]:
        """The pushed sessions that have lost events since, as a fork does whose original is forgotten."""
        keys = self.known.keys() & {("session", key) for key in sharing.thinned_sessions(self.db)}
        return [change for change in self.changed() if change[:2] in keys] if keys else []

    def changed(self) -> Iterator[Change]:
        marked = [
            ("session", key, cwd, derived_id(time)) for key, cwd, time in sharing.marks_to_push(self.db)
        ]
        for kind, key, folder, stamp in (*self._candidates(), *marked):
            may_leave = folder in self.projects or (folder is None and kind != "session")
            if may_leave and self.known.get((kind, key)) not in (stamp, FORGOTTEN):
                yield Change(kind, key, self.projects.get(folder or ""), stamp)

    def _candidates(self) -> Iterator[tuple[str, str, str | None, str]]:
        db = self.db
        for row in sharing.every_memory(db):
            if row.chat is not None or row.state in memories.ERASED:
                continue
            touched = any(change.action != "proposed" for change in sharing.memory_history(db, row.id))
            if touched or not author(db, "memory", row.id):
                yield "memory", row.id, row.project, self.stamp("memory", row.id)
        for skill in skills.every(db):
            if not skill.chat and not author(db, "skill", skill.id):
                yield "skill", skill.id, skill.project, self.stamp("skill", skill.id)
        for key, cwd, state in sharing.sessions_to_push(db):
            yield "session", key, None if key in self._mixed else cwd, derived_id(*state)

    def stamp(self, kind: str, key: str) -> str:
        """Of a memory's or a skill's history, and so the same on every machine that has all of it."""
        return derived_id(*sharing.history_marks(self.db, kind, key))
