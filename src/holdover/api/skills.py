"""Skills, and memories as files. Every start-up loads this, so the work is imported late."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from holdover.api.core import Path, explained
from holdover.api.memories import Memories
from holdover.errors import HoldoverError, NotFoundError, UsageError
from holdover.keep.skills.collection import Collection
from holdover.model import Exchanged, Skill, SkillVersion
from holdover.store import memories, skills
from holdover.store.skills import Row


class Skills(Memories):
    @explained
    def skills(self, cwd: Path | None = None, *, all: bool = False) -> list[Skill]:
        """The skills that apply in `cwd` (by default the current folder), or with `all` every project's."""
        collection, caller = self._skills(), self._caller()
        rows = [row for row in skills.every(self._db) if not self.config.excludes(row.project)]
        may_see = self._may_see()
        rows = [row for row in rows if may_see(row.chat)]
        if self._viewer().is_owner and not all:
            shelf = self._shelf(cwd, caller)
            here = (None, shelf.project.root)
            rows = [row for row in rows if row.project not in shelf.project.displaced]
            rows = [row for row in rows if collection.belongs(row, shelf) or collection.project(row) in here]
        return [collection.present(row) for row in rows]

    @explained
    def skill(self, name: str) -> Skill:
        collection = self._skills()
        return collection.present(self._skill(name))

    @explained
    def add_skill(
        self, name: str, description: str, body: str, *, cwd: Path | None = None, is_global: bool = False
    ) -> Skill:
        """Draft a skill for the project in `cwd`, or for all. Secrets in it are redacted.

        `body` may be a whole SKILL.md, whose description counts if `description` is empty.
        One of the same name or body is amended, unless a person has edited it.
        """
        collection, caller = self._skills(), self._caller()
        shelf = None if is_global else self._shelf(cwd, caller)
        if shelf and self.config.excludes(shelf.project.asked, shelf.project.real, shelf.project.root):
            raise HoldoverError(f"{shelf.project.root} is excluded in the configuration; nothing was saved")
        if is_global and not self.config.is_owner(self._shelf(cwd, caller).chat):
            raise UsageError("a chat's skills stay in that chat, so this one cannot be global")
        return collection.present(collection.add(name, description, body, shelf, caller))

    @explained
    def edit_skill(self, name: str, text: str, *, expected: str | None = None) -> Skill:
        """Replace a skill's whole SKILL.md with a person's. The agents get it once it is approved.

        With `expected`, the text that the caller last saw, a newer version is not overwritten.
        """
        collection = self._skills()
        collection.edit(row := self._skill(name), text, expected)
        return collection.present(row)

    @explained
    def skill_history(self, name: str) -> list[SkillVersion]:
        """Every version of a skill, the earliest first."""
        collection = self._skills()
        return collection.history(self._skill(name))

    @explained
    def approve_skill(
        self, name: str, *, cwd: Path | None = None, expected: str | None = None, over: Sequence[str] = ()
    ) -> Skill:
        """Publish the latest version where the agents look, unless it is no longer the `expected` text.

        `cwd` says where the project is now, if its folder is gone. A copy that a person has edited is left
        alone unless its path is in `over`; then its text goes into the history.
        """
        collection = self._skills()
        row = self._skill(name)
        # The project was renamed, or it was a worktree that has been removed.
        if row.project and not os.path.isdir(row.project):
            here = self._shelf(cwd, None)
            project = here.project
            if cwd and not os.path.isdir(project.real):
                raise UsageError(f"{project.asked} is not a folder")
            if cwd and self.config.excludes(project.asked, project.real, project.root):
                raise HoldoverError(f"{project.root} is excluded in the configuration; nothing was published")
            if cwd or collection.belongs(row, here):
                collection.move(row, project.root)
        collection.publish(row, expected=expected, over=over)
        return collection.present(row)

    @explained
    def forget_skill(self, name: str) -> Skill:
        """Erase a skill, its history and its copies, and return it as it was. It is not drafted again.

        The copies that a person has edited stay: they are in `edited`.
        """
        collection = self._skills()
        skill = collection.forget(self._skill(name))
        memories.flush(self._db)
        return skill

    @explained
    def export_memories(
        self,
        path: Path | None = None,
        *,
        agent: str | None = None,
        cwd: Path | None = None,
        approved: bool = False,
    ) -> Exchanged:
        """Write the memories that apply in `cwd` as Markdown, or add them to an agent's own memory.

        `approved` is the user's consent, for an agent that is set to ask before its memory is written.
        """
        from holdover.keep.exchange import transfer

        if agent and path is not None:
            raise UsageError("name a file or an agent to export to, not both")
        if agent:
            return transfer.to_agent(self.memories(cwd), agent, self.env, approved=approved)
        return transfer.to_markdown(self.memories(cwd), None if path is None else self._absolute(path))

    @explained
    def import_memories(
        self,
        path: Path | None = None,
        *,
        agent: str | None = None,
        cwd: Path | None = None,
        is_global: bool = False,
    ) -> Exchanged:
        """Add what is new in a Markdown file, or in an agent's own memory, which without `cwd` is global."""
        from holdover.keep.exchange import transfer

        if agent and path is None:
            entries, paths = transfer.in_agent(agent, self.env)
        elif path is not None and not agent:
            paths = [self._absolute(path)]
            entries = transfer.in_file(paths[0])
        else:
            raise UsageError("name either a Markdown file to import, or an agent with --agent")
        caller = self._caller()
        shelf_at = cache(lambda project: self._shelf(project or cwd, caller))
        with self._db.writing(durably=True):
            done = transfer.take(entries, shelf_at, is_global=is_global or bool(agent and cwd is None))
        return replace(done, paths=paths)

    def _skill(self, name: str) -> Row:
        row = self._skills().find(name)
        if not self._may_see()(row.chat):
            raise NotFoundError(f"the skill {row.name} belongs to another chat, so it is not shown here")
        return row

    def _absolute(self, path: Path) -> str:
        return os.path.abspath(self.places.expand(os.fspath(path)))

    def _skills(self) -> Collection:
        from holdover.keep.skills import upkeep
        from holdover.keep.skills.collection import Collection

        upkeep.catch_up(self._db)
        return Collection(self._db, self.config, self.env)
