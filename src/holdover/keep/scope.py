"""Which memories apply where."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace

from holdover.config import Config
from holdover.find.present import iso
from holdover.find.project import BESIDE, HERE, Project
from holdover.model import Memory, MemorySource
from holdover.store import folders, imported, memories, sessions, sightings
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.store.memories import Row
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import Viewer
from holdover.system.paths import real, within

MOST_SESSIONS = 30
BY_NAME = "/by-name/"  # with its name, it stands for a project whose folder was not known


class MemoryScope:
    """For the owner, the memories of a project and the global ones. A chat has its own wherever it is."""

    def __init__(self, db: Database, config: Config, project: Project, chat: str | None = None) -> None:
        self.db = db
        self.config = config
        self.project = project
        self.chat = chat
        # `applies` leaves out the excluded folders, so that a chat keeps its own memories even in one.
        self.viewer = Viewer(excluded=frozenset(), chat=chat, owner_chats=tuple(config.owner_chats))

    @classmethod
    def of_session(cls, db: Database, config: Config, stored: Stored, cwd: str | None = None) -> MemoryScope:
        """`cwd` is a folder that it has left."""
        cwd = cwd or stored.cwd or config.places.user_home
        if not os.path.isdir(cwd) and (known := folders.get(db, cwd)):
            cwd = known.root or known.real
        return cls(db, config, Project(db, config, cwd), stored.chat)

    def rows(self, states: Collection[str] = memories.ACTIVE) -> list[Row]:
        known = (folders.get(self.db, path) for path in memories.projects(self.db))
        own = [folder.path for folder in known if folder and self.applies(folder)]
        own.append(BY_NAME + os.path.basename(self.project.root))
        return memories.applying(self.db, self.viewer, own, states)

    def sessions_since(self, moment: float, *, kept: bool) -> list[Stored]:
        """The user's latest sessions here that ended after `moment`: those `kept`, or the others."""
        viewer = self.project.restrict(self.viewer)
        wanted = Filter(ended_after=moment, headless=False, not_colleagues=True, kept=kept)
        here = replace(wanted, folders=self.project.folders(HERE, BESIDE))
        found = list(sessions.offered(self.db, viewer, here, MOST_SESSIONS))
        if self.chat:  # its own sessions count in any folder
            own = sessions.offered(self.db, replace(viewer, owner_chats=()), wanted, MOST_SESSIONS)
            found += [stored for stored in own if stored not in found]
        return sorted(found, key=lambda stored: stored.ended, reverse=True)[:MOST_SESSIONS]

    def settle(self) -> str:
        """The project's root, recorded so that its memories are found after a rename. It writes."""
        root, db = self.project.root, self.db
        folders.add_root(db, root)
        sightings.refresh(db, root, None)
        if self.project.displaced:
            self.project.refresh(db, self.config)
        return root

    def is_one_with(self, other: MemoryScope) -> bool:
        """Whether both are of one project, with its worktrees, or of one chat."""
        if self.chat or other.chat:
            return self.chat == other.chat
        ours, theirs = self.project.checkout, other.project.checkout
        if ours and theirs:
            return ours.common_dir == theirs.common_dir
        return self.project.root == other.project.root

    def applies(self, folder: Folder) -> bool:
        project = self.project
        if folder.is_excluded(self.config) or folder.path in project.displaced:
            return False
        if folder.real == project.root:
            return True
        if not project.checkout:
            # What was said in the home folder is not about everything below it.
            above_home = within(real(self.config.places.user_home), folder.real)
            return within(project.root, folder.real) and not above_home
        if within(folder.real, project.root):  # a repository inside this one is another project
            return folder.repository in (None, project.checkout.common_dir)
        return project.tiers.get(folder.path) in (HERE, BESIDE)


def is_users(db: Database, stored: Stored) -> bool:
    """Whether the user typed its prompts, rather than a script, an agent or a colleague."""
    arrival = imported.get(db, stored.number)
    return not (stored.headless or stored.subagent or (arrival and arrival.owner))


def present(db: Database, row: Row) -> Memory:
    return Memory(
        id=row.id,
        text=row.text,
        kind=row.kind,
        project=row.project,
        state=row.state,
        source=MemorySource(row.session, row.at) if row.session else None,
        chat=row.chat,
        stated_at=iso(row.stated),
        replaces=row.replaces,
        short_id=memories.short_id(db, row.id),
        pinned=memories.is_pinned(db, row.id),
    )


def drawn_from(db: Database, chosen: list[Stored]) -> list[Memory]:
    return [present(db, row) for row in memories.drawn_from(db, chosen)]
