"""Adding, amending, publishing and forgetting skills."""

from __future__ import annotations

import os
import time
import uuid

from holdover.errors import HoldoverError, NotFoundError
from holdover.find.present import iso
from holdover.keep.records import MemorySource
from holdover.keep.skills import document, files
from holdover.keep.skills.records import Skill, SkillVersion
from holdover.store import arrivals, folders, skills
from holdover.store.memories import erase_backups
from holdover.store.skills import Row, Version
from holdover.system import repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.agents.base import Env
    from holdover.config import Config
    from holdover.keep.shelf import Shelf
    from holdover.store.database import Database
    from holdover.store.sessions import Stored


class Collection:
    def __init__(self, db: Database, config: Config, env: Env) -> None:
        self.db = db
        self.config = config
        self.env = env

    def find(self, name: str) -> Row:
        row = skills.named(self.db, document.slug(name))
        if row is None or self.config.excludes(row.project):
            raise NotFoundError(f"no skill is named {name[:80]!r}; `holdover skill list --all` lists them")
        return row

    def belongs(self, row: Row, shelf: Shelf) -> bool:
        """Whether a skill is this project's, in any of its checkouts."""
        folder = folders.get(self.db, row.project)
        return row.project == shelf.project.root or bool(folder and shelf.applies(folder))

    def current(self, row: Row) -> Version:
        """The latest version. What a person has written in Holdover's own file becomes one."""
        path = skills.own_file(self.db, row.name)
        content = files.read(path)
        if content is None or files.digest(content) != skills.files(self.db, row).get(path):
            with self.db.writing():  # look again: another process may have been writing it
                self._take_in(row, path)
        return skills.latest(self.db, row)

    def _take_in(self, row: Row, path: str) -> None:
        latest, content = skills.latest(self.db, row), files.read(path)
        if content is None:
            skills.note_file(self.db, row, path, files.write(path, latest.text))
        elif files.digest(content) != skills.files(self.db, row).get(path):
            text = document.cleaned(content.decode(errors="replace")[: document.MAX_TEXT])
            if text != latest.text:
                description = str(document.split(text)[0].get("description") or latest.description)
                skills.add_version(self.db, row, Version(row.id, 0, "edited", time.time(), description, text))
            skills.note_file(self.db, row, path, files.digest(content))

    def is_edited(self, row: Row) -> bool:
        return self.current(row).change == "edited" or bool(self._edited_copies(row))

    def _copies(self, row: Row) -> dict[str, str]:
        own = skills.own_file(self.db, row.name)
        return {path: digest for path, digest in skills.files(self.db, row).items() if path != own}

    def _edited_copies(self, row: Row) -> list[str]:
        return [path for path, digest in self._copies(row).items() if files.is_edited(path, digest)]

    def present(self, row: Row, version: Version | None = None) -> Skill:
        """`version` stands in for the latest one, in a dry run."""
        version = version or self.current(row)
        sources = map(_source, [version, *reversed(skills.versions(self.db, row))])
        return Skill(
            id=row.id,
            name=row.name,
            path=skills.own_file(self.db, row.name),
            state=_state(row, version),
            description=version.description,
            project=row.project,
            source=next(filter(None, sources), None),
            updated_at=iso(version.time),
            published=list(filter(os.path.isfile, self._copies(row))),
            edited=self._edited_copies(row),
            text=version.text,
        )

    def history(self, row: Row) -> list[SkillVersion]:
        self.current(row)
        return [
            SkillVersion(version.number, version.change, iso(version.time), _source(version), version.text)
            for version in skills.versions(self.db, row)
        ]

    def new(self, name: str, project: str | None, chat: str | None = None, *, text: str = "") -> Row:
        """A name is one skill's alone, since some agents keep every project's skills in one folder.

        A stray file keeps its name, unless it holds just this `text`: then a killed run has left it.
        """

        def is_stray(path: str) -> bool:
            return os.path.lexists(path) and not (text and files.read(path) == text.encode())

        made, number = name, 1
        while skills.named(self.db, made) or is_stray(skills.own_file(self.db, made)):
            number += 1
            made = f"{name[: document.MAX_NAME - 4].rstrip('-')}-{number}"
        return Row(uuid.uuid4().hex, made, project, chat)

    def write(self, row: Row, version: Version) -> None:
        """Store a version, and put it in Holdover's own file. Call it in a transaction."""
        skills.add_version(self.db, row, version)
        path = skills.own_file(self.db, row.name)
        skills.note_file(self.db, row, path, files.write(path, version.text))

    def add(self, name: str, description: str, body: str, shelf: Shelf | None, source: Stored | None) -> Row:
        """Without a shelf it is global."""
        name, chat = document.checked_name(name), source.chat if source else None
        description, body = document.parts(description, body)
        text = document.compose(name, description, body)
        description = document.check(name, text)
        with self.db.writing(durably=True):
            rows = [row for row in skills.every(self.db) if row.chat == chat]
            peers = [row for row in rows if (self.belongs(row, shelf) if shelf else row.project is None)]
            same = next((row for row in peers if self._is(row, name, text)), None)
            row = same or self.new(name, shelf.settle() if shelf else None, chat, text=document.inert(text))
            text = document.inert(document.compose(row.name, description, body))
            if not same or text != self.current(same).text:
                if same and self.is_edited(same):
                    raise HoldoverError(
                        f"a person has edited the skill {row.name}, so it was left as it is; change "
                        f"{skills.own_file(self.db, row.name)} by hand, or forget it first"
                    )
                origin = {"agent": source.agent, "session": source.id} if source else {}
                self.write(row, Version(row.id, 0, "added", time.time(), description, text).replace(**origin))
        self.publish_unasked(row)
        return row

    def _is(self, row: Row, name: str, text: str) -> bool:
        """Whether a skill that is being added is this one: by the words of its name, or by its body."""
        stem, _, number = row.name.rpartition("-")
        first = skills.named(self.db, name)
        renamed = stem == name and number.isdigit() and first and first.project != row.project
        if renamed or _words(row.name) == _words(name):
            return True
        return document.split(self.current(row).text)[1].split() == document.split(text)[1].split()

    def edit(self, row: Row, text: str) -> None:
        text = document.cleaned(text).rstrip() + "\n"
        description = document.check(row.name, text)
        with self.db.writing(durably=True):
            if text != self.current(row).text:
                self.write(row, Version(row.id, 0, "edited", time.time(), description, text))

    def publish_unasked(self, row: Row) -> None:
        """If the user has chosen that. What comes from a shared gateway's chat always waits for approval."""
        if self.config.section("keep").get("publish_skills") and not row.chat:
            try:
                self.publish(row, asked=False)
            except HoldoverError:
                pass  # it stays a draft, and `skill approve` says why

    def publish(self, row: Row, *, asked: bool = True) -> None:
        failure = None
        with self.db.writing(durably=True):
            version, written = self.current(row), self._copies(row)
            own = skills.own_file(self.db, row.name)
            document.decoded(files.read(own) or b"", own)  # or else the version holds only part of an edit
            document.check(row.name, version.text)
            row.project = row.project and arrivals.writable_project(self.db, row.project)
            for path in self._places(row, version.text, asked):
                if path in written and files.is_edited(path, written[path]):
                    continue
                hidden = repo.locate(_nearest(path)) is not None
                try:
                    skills.note_file(self.db, row, path, files.write(path, version.text, hidden=hidden))
                except HoldoverError as error:
                    failure = error  # raised after the commit, so that the other copies are on record
            if not failure:
                row.approved = version.number
                skills.save(self.db, row)
        if failure:
            raise failure

    def _places(self, row: Row, text: str, asked: bool) -> list[str]:
        shelves = files.shelves(self.env, row.project, asked=asked)
        if not shelves:
            gone = row.project and not os.path.isdir(row.project)
            why = f"its project {row.project} is not here" if gone else "no agent's folder was found"
            raise HoldoverError(f"cannot publish {row.name}: {why}")
        paths = [os.path.join(shelf, row.name, "SKILL.md") for shelf in shelves]
        known = self._copies(row)
        for path in paths:
            if not (
                path in known or files.is_vacant(os.path.dirname(path)) or files.read(path) == text.encode()
            ):
                raise HoldoverError(
                    f"{os.path.dirname(path)} holds a skill that Holdover did not write, so nothing was "
                    "published; move that one, or add this one under another name"
                )
        return paths

    def forget(self, row: Row) -> Skill:
        with self.db.writing(durably=True):
            skill = self.present(row)
            for path in skills.files(self.db, row):
                if path not in skill.edited:
                    files.remove(path)
            skills.bury(self.db, row)
            erase_backups(self.db)
        return skill.replace(published=skill.edited)


def _state(row: Row, latest: Version) -> Literal["draft", "published", "amended"]:
    if not row.approved:
        return "draft"
    return "published" if row.approved == latest.number else "amended"


def _source(version: Version) -> MemorySource | None:
    return MemorySource(version.session, version.at) if version.session else None


def _words(name: str) -> list[str]:
    return [word for word in name.split("-") if word not in ("a", "an", "the", "how", "to")] or [name]


def _nearest(path: str) -> str:
    """The innermost folder on the way to `path` that exists."""
    while not os.path.isdir(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path
