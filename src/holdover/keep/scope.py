"""Which memories apply where."""

from __future__ import annotations

import json
import os

from holdover.config import Config
from holdover.find.choose import IN_CHATS, Scope
from holdover.find.present import iso
from holdover.find.project import BESIDE, HERE, Project
from holdover.model import Memory, MemorySource
from holdover.store import folders, memories, sightings
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.store.memories import Row
from holdover.store.sessions import Stored
from holdover.system.paths import real, within

ACTIVE = "state = 'active'"
BY_NAME = "/by-name/"  # with its name, it stands for a project whose folder was not known


class MemoryScope:
    """For the owner, the memories of a project and the global ones. A chat has its own wherever it is."""

    def __init__(self, db: Database, config: Config, project: Project, chat: str | None = None) -> None:
        self.db = db
        self.config = config
        self.project = project
        self.chat = chat
        self.viewer = Scope(chat=chat, owner_chats=config.owner_chats)

    @classmethod
    def of_session(cls, db: Database, config: Config, stored: Stored) -> MemoryScope:
        cwd = stored.cwd or config.places.user_home
        if not os.path.isdir(cwd) and (known := folders.get(db, cwd)):
            cwd = known.root or cwd
        return cls(db, config, Project(db, config, cwd), stored.chat)

    def rows(self, condition: str = ACTIVE) -> list[Row]:
        known = (folders.get(self.db, path) for path in memories.projects(self.db))
        own = [folder.path for folder in known if folder and self.applies(folder)]
        own.append(BY_NAME + os.path.basename(self.project.root))
        here = "project ISNULL OR project IN (SELECT value FROM json_each(?)) OR chat = ?"
        sql = f"{IN_CHATS} AND ({here}) AND {condition}"
        return memories.where(self.db, sql, self.viewer.chats(), json.dumps(own), self.chat)

    def settle(self) -> str:
        """The project's root, recorded so that its memories are found after a rename. It writes."""
        root, db = self.project.root, self.db
        inner = db.value("SELECT path FROM folders WHERE root = ?", root)
        if not folders.get(db, root) and inner:
            sql = "SELECT ?1, ?1, root, repository, remote, root_commit FROM folders WHERE path = ?2"
            db.run(f"INSERT INTO folders {sql}", root, inner)
        sightings.refresh(db, root, None)
        if self.project.displaced:
            self.project.refresh(db, self.config)
        return root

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
