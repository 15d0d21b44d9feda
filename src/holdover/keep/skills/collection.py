"""Adding, amending, publishing and forgetting skills."""

from __future__ import annotations

import os
import time
import uuid
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from holdover.agents.base import Env
from holdover.config import Config
from holdover.errors import HoldoverError, NotFoundError
from holdover.find.present import iso
from holdover.keep.scope import MemoryScope
from holdover.keep.skills import document, files
from holdover.keep.skills.moves import Moves
from holdover.model import MemorySource
from holdover.reports import Skill, SkillVersion
from holdover.store import folders, recorded, sightings, skills
from holdover.store.database import Database
from holdover.store.memories import erase_backups
from holdover.store.sessions import Stored
from holdover.store.skills import Row, Version
from holdover.system import repo


class Collection:
    def __init__(self, db: Database, config: Config, env: Env) -> None:
        self.db = db
        self.config = config
        self.env = env
        self._moves = Moves(db)

    def find(self, name: str) -> Row:
        row = skills.named(self.db, document.slug(name))
        if row is None or self.config.excludes(row.project):
            raise NotFoundError(f"no skill is named {name[:80]!r}; `holdover skill list --all` lists them")
        return row

    def belongs(self, row: Row, scope: MemoryScope) -> bool:
        """Whether a skill is this project's, in any of its checkouts."""
        folder = folders.get(self.db, row.project)
        return scope.applies(folder) if folder else row.project == scope.project.root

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

    def project(self, row: Row) -> str | None:
        """Where its project is now, which may have been renamed."""
        now = self._moves.project(row)
        return row.project if self.config.excludes(now) else now

    def _copies(self, row: Row) -> dict[str, str]:
        """With those that a moved worktree has taken along."""
        copies = self._moves.copies(row, self.project(row))
        if not all(map(os.path.isfile, copies)):
            for path in self._wanted(row):
                if (digest := files.digest(files.read(path) or b"")) in copies.values():
                    copies.setdefault(path, digest)
        return copies

    def _wanted(self, row: Row, *, asked: bool = True) -> list[str]:
        places = files.destinations(self.env, self.project(row), asked=asked)
        return [os.path.join(folder, row.name, "SKILL.md") for folder in places]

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
            project=self.project(row),
            source=next(filter(None, sources), None),
            updated_at=iso(version.time),
            published=list(filter(os.path.isfile, self._copies(row))),
            edited=self._edited_copies(row),
            text=version.text,
            missing=[path for path in self._wanted(row) if not os.path.isfile(path)] if row.approved else [],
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

    def add(
        self, name: str, description: str, body: str, scope: MemoryScope | None, source: Stored | None
    ) -> Row:
        """Without a scope it is global."""
        name, chat = document.checked_name(name), source.chat if source else None
        description, body = document.parts(description, body)
        text = document.compose(name, description, body)
        description = document.check(name, text)
        with self.db.writing(durably=True):
            rows = [row for row in skills.alike(self.db, name, text, _keys) if row.chat == chat]
            peers = [row for row in rows if (self.belongs(row, scope) if scope else row.project is None)]
            same = next((row for row in peers if self._is(row, name, text)), None)
            row = same or self.new(name, scope.settle() if scope else None, chat, text=document.inert(text))
            text = document.inert(document.compose(row.name, description, body))
            if not same or text != self.current(same).text:
                if same and self.is_edited(same):
                    raise HoldoverError(
                        f"a person has edited the skill {row.name}, so it was left as it is; change "
                        f"{skills.own_file(self.db, row.name)} by hand, or forget it first"
                    )
                version = Version(row.id, 0, "added", time.time(), description, text)
                if source:
                    version.agent, version.session = source.agent, source.id
                self.write(row, version)
        self.publish_unasked(row)
        return row

    def _is(self, row: Row, name: str, text: str) -> bool:
        """Whether a skill that is being added is this one: by the words of its name, or by its body."""
        stem, _, number = row.name.rpartition("-")
        first = skills.named(self.db, name)
        renamed = stem == name and number.isdigit() and first and first.project != row.project
        ours, theirs = _keys(row.name, self.current(row).text), _keys(name, text)
        return bool(renamed) or ours[0] == theirs[0] or ours[1] == theirs[1]

    def _expect(self, row: Row, text: str | None) -> Version:
        """The latest version, if it is the one that the caller has seen."""
        version = self.current(row)
        if text is not None and text != version.text:
            raise HoldoverError(f"the skill {row.name} has changed since it was shown; read it again")
        return version

    def edit(self, row: Row, text: str, expected: str | None = None) -> None:
        text = document.cleaned(text).rstrip() + "\n"
        description = document.check(row.name, text)
        with self.db.writing(durably=True):
            if text != self._expect(row, expected).text:
                self.write(row, Version(row.id, 0, "edited", time.time(), description, text))

    def move(self, row: Row, project: str) -> None:
        """Record that its project, whose folder is gone, is now at `project`."""
        with self.db.writing(durably=True):
            copies = self._moves.copies(row, project)
            for path in skills.copies(self.db, row):
                skills.drop_file(self.db, path)
            for path, digest in copies.items():
                skills.note_file(self.db, row, path, digest)
            sightings.refresh(self.db, project, None)
            row.project = project
            skills.save(self.db, row)

    def _follow(self, row: Row) -> None:
        if (project := self.project(row)) and project != row.project:
            self.move(row, project)

    def publish_unasked(self, row: Row) -> None:
        """If the user has chosen that. What comes from a shared gateway's chat always waits for approval."""
        if self.config.section("keep").get("publish_skills") and not row.chat:
            with suppress(HoldoverError):  # it stays a draft, and `skill approve` says why
                self.publish(row, asked=False)

    def publish(
        self, row: Row, *, asked: bool = True, expected: str | None = None, over: Container[str] = ()
    ) -> None:
        """Of the copies that a person has edited, only those in `over` are replaced."""
        failure = None
        with self.db.writing(durably=True):
            version = self._expect(row, expected)
            own = skills.own_file(self.db, row.name)
            document.decoded(files.read(own) or b"", own)  # or else the version holds only part of an edit
            document.check(row.name, version.text)
            self._follow(row)
            row.project = row.project and sightings.writable_project(self.db, row.project)
            paths, edited = self._places(row, version.text, asked), self._edited_copies(row)
            replaced = [path for path in edited if path in over]
            version = self._keep_edits(row, replaced, version)
            for path in paths:
                if path in edited and path not in replaced and files.read(path) != version.text.encode():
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

    def _keep_edits(self, row: Row, paths: list[str], latest: Version) -> Version:
        """Put what these copies hold into the history. `latest` is added again, to stay the latest."""
        for path in paths:
            text = document.decoded(files.read(path) or b"", path)
            skills.add_version(
                self.db, row, Version(row.id, 0, "edited", time.time(), latest.description, text)
            )
        if paths:
            skills.add_version(self.db, row, latest := replace(latest, time=time.time()))
        return latest

    def _places(self, row: Row, text: str, asked: bool) -> list[str]:
        known = self._copies(row)
        if not (paths := self._wanted(row, asked=asked)):
            why = "no agent's folder was found"
            if row.project and not os.path.isdir(row.project):
                why = f"its project {row.project} is not here; say where it is now"
            raise HoldoverError(f"cannot publish {row.name}: {why}")
        ours = {*known.values(), files.digest(text.encode())}  # a worktree may have moved with its copy
        for path in paths:
            if not (
                path in known
                or files.is_vacant(os.path.dirname(path))
                or files.digest(files.read(path) or b"") in ours
            ):
                raise HoldoverError(
                    f"{os.path.dirname(path)} holds a skill that Holdover did not write, so nothing was "
                    "published; move that one, or add this one under another name"
                )
        return list(dict.fromkeys([*paths, *filter(os.path.isfile, known if asked else ())]))

    def withdraw(self, name: str, approved: int, before: int) -> None:
        """Take back the approval of a version: the agents get the one `before`, or with 0 none."""
        with self.db.writing(durably=True):
            row = self.find(name)
            if row.approved != approved:
                raise HoldoverError(f"another version of the skill {name} has been approved since")
            self._follow(row)
            texts = {version.number: version.text for version in skills.versions(self.db, row)}
            edited = self._edited_copies(row)
            for path in filter(os.path.isfile, self._copies(row).keys() - edited):
                if before:
                    skills.note_file(self.db, row, path, files.write(path, texts[before]))
                else:
                    files.remove(path)
                    skills.drop_file(self.db, path)
            skills.save(self.db, replace(row, approved=before))

    def reject_amendment(self, row: Row, expected: str | None) -> None:
        """Erase the versions after the approved one."""
        with self.db.writing(durably=True):
            row = self.find(row.name)
            state = _state(row, self._expect(row, expected))
            if state != "amended":
                why = "is a draft: forget it instead" if state == "draft" else "has no amendment that waits"
                raise HoldoverError(f"the skill {row.name} {why}")
            later = [version for version in skills.versions(self.db, row) if version.number > row.approved]
            skills.set_rejected(self.db, row, skills.rejected(self.db, row) | _digests(later))
            skills.drop_amendments(self.db, row)
            path = skills.own_file(self.db, row.name)
            skills.note_file(self.db, row, path, files.write(path, skills.latest(self.db, row).text))

    def was_rejected(self, row: Row, text: str) -> bool:
        return files.digest(text.encode()) in skills.rejected(self.db, row)

    def amend_again(self, name: str, versions: list[Version]) -> None:
        """Bring back an amendment that was just rejected, from what the caller has held on to."""
        with self.db.writing(durably=True):
            row = self.find(name)
            if self._has_lost_a_source(versions) or self.current(row).number + 1 != versions[0].number:
                raise HoldoverError(
                    f"cannot bring the amendment back: {name} has changed since, or its session is forgotten"
                )
            skills.set_rejected(self.db, row, skills.rejected(self.db, row) - _digests(versions))
            for version in versions:
                self.write(row, version)

    def _has_lost_a_source(self, versions: list[Version]) -> bool:
        sources = [(v.agent, v.session) for v in versions if v.agent and v.session]
        return any(recorded.is_forgotten(self.db, *each) for each in sources)

    def forget(self, row: Row) -> Skill:
        with self.db.writing(durably=True):
            skill = self.present(row)
            for path in [skill.path, *self._copies(row)]:
                if path not in skill.edited:
                    files.remove(path)
            skills.bury(self.db, row)
            erase_backups(self.db)
        return replace(skill, published=skill.edited, missing=[])

    def restore(self, row: Row, versions: list[Version]) -> None:
        """Bring back a draft that was just forgotten, from what the caller has held on to."""
        with self.db.writing(durably=True):
            if self._has_lost_a_source(versions) or not skills.unbury(self.db, row):
                raise HoldoverError(
                    f"cannot bring {row.name} back: its name is taken, its session is forgotten, or the "
                    "team store has erased it too"
                )
            for version in versions:
                self.write(row, version)


def _state(row: Row, latest: Version) -> Literal["draft", "published", "amended"]:
    if not row.approved:
        return "draft"
    return "published" if row.approved == latest.number else "amended"


def _digests(versions: list[Version]) -> set[str]:
    return {files.digest(version.text.encode()) for version in versions}


def _source(version: Version) -> MemorySource | None:
    return MemorySource(version.session, version.at) if version.session else None


def _keys(name: str, text: str) -> tuple[str, str]:
    """Two skills are one if they agree in either: the words of the name, or those of the body."""
    words = [word for word in name.split("-") if word not in ("a", "an", "the", "how", "to")] or [name]
    return "-".join(words), files.digest(" ".join(document.split(text)[1].split()).encode())


def _nearest(path: str) -> str:
    """The innermost folder on the way to `path` that exists."""
    while not os.path.isdir(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path
