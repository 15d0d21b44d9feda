"""Who is asking, and so which sessions, memories and skills they may see.

There are two rules. Nothing of an excluded folder is seen. And a chat sees only itself, unless it is one of
the `owner_chats`: those, and all that is outside any chat, are the owner's and see each other.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from holdover.config import Config
from holdover.store import folders
from holdover.store.database import Database

Condition = tuple[str, list[object]]  # SQL, and the values for its question marks

JSON_LIST = "(SELECT value FROM json_each(?))"


@dataclass(frozen=True, kw_only=True)
class Viewer:
    """The excluded folders are those that the store knew when it was made: make a new one after indexing."""

    excluded: frozenset[str]
    chat: str | None = None
    owner_chats: tuple[str, ...] = ()
    every_chat: bool = False  # the owner's own commands list, show and forget what any chat did
    # These two are seen when they are named, but never offered as the work to go on with.
    own_sessions: tuple[str, ...] = ()  # the ids of the caller's, and of those that it has ruled out
    set_aside: frozenset[str] = frozenset()  # the folders of a repository that another has replaced

    @classmethod
    def of(cls, db: Database, config: Config, chat: str | None = None) -> Viewer:
        """One chat, or the owner outside any."""
        known = folders.every(db) if config.exclude else []
        excluded = frozenset(folder.path for folder in known if folder.is_excluded(config))
        return cls(excluded=excluded, chat=chat, owner_chats=tuple(config.owner_chats))

    @classmethod
    def before_folders(cls, config: Config, chat: str | None) -> Viewer:
        """Only for `Project.restrict`, which has looked at every folder and adds the excluded ones."""
        return cls(excluded=frozenset(), chat=chat, owner_chats=tuple(config.owner_chats))

    @classmethod
    def of_every_chat(cls, db: Database, config: Config) -> Viewer:
        """All but the excluded folders: for the owner's page, an export, and work in the background."""
        return replace(cls.of(db, config), every_chat=True)

    def in_own_chats(self) -> Viewer:
        """For briefs, searches and recall, where even the owner is not given what a stranger said."""
        return replace(self, every_chat=False)

    def including_excluded(self) -> Viewer:
        """For what must reach an excluded project too, as forgetting does. The rule on chats still holds."""
        return replace(self, excluded=frozenset())

    def without(self, sessions: Iterable[str]) -> Viewer:
        return replace(self, own_sessions=(*self.own_sessions, *sessions))

    @property
    def is_owner(self) -> bool:
        return self.chat is None or self.chat in self.owner_chats

    def sees(self, chat: str | None, folder: str | None) -> bool:
        """Whether it sees a session, memory or skill of this chat and folder."""
        return self.sees_chat(chat) and self.sees_folder(folder)

    def sees_chat(self, chat: str | None) -> bool:
        if self.every_chat or chat == self.chat:
            return True
        return self.is_owner and (chat is None or chat in self.owner_chats)

    def sees_folder(self, folder: str | None) -> bool:
        return folder not in self.excluded

    # The same rules in SQL, for the store's queries alone.

    def sql_sees(self, folder_column: str = "cwd") -> Condition:
        """`sees`, for a table with the column `chat`. A memory's or a skill's folder is in `project`."""
        sql, values = self.sql_sees_folder(folder_column)
        if self.every_chat:
            return sql, values
        chats = ["", *self.owner_chats] if self.is_owner else [self.chat]
        return f"{sql} AND coalesce(chat, '') IN {JSON_LIST}", [*values, json.dumps(chats)]

    def sql_sees_folder(self, column: str = "cwd") -> Condition:
        if not self.excluded:
            return "1", []
        return f"coalesce({column}, '') NOT IN {JSON_LIST}", [json.dumps(list(self.excluded))]

    def sql_is_searched(self) -> Condition:
        """The sessions that a search looks at."""
        sql, values = self.in_own_chats().sql_sees()
        if self.own_sessions:
            sql += f" AND id NOT IN {JSON_LIST}"
            values.append(json.dumps(self.own_sessions))
        return sql, values

    def sql_is_offered(self) -> Condition:
        """The sessions that may be chosen as the latest work. A chat's are its own in any folder."""
        sql, values = self.sql_is_searched()
        if self.set_aside:
            sql += f" AND (chat NOT NULL OR coalesce(cwd, '') NOT IN {JSON_LIST})"
            values.append(json.dumps(list(self.set_aside)))
        return sql, values


# For the indexer's, the repair's and other work on the store itself, which shows nothing to anyone.
UNRESTRICTED = Viewer(excluded=frozenset(), every_chat=True)
