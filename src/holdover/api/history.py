"""Indexing, listing and showing sessions, and forgetting."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from datetime import date

from holdover.api.core import Path, explained
from holdover.api.loops import OpenLoops
from holdover.api.skills import Skills
from holdover.errors import HoldoverError, StoreError, UnknownSessionError, UsageError
from holdover.find import present, recent
from holdover.find.present import Presenter
from holdover.keep import review, shelf
from holdover.keep.skills import upkeep
from holdover.model import Forgotten, Memory, Problem, Session, Skill, SyncReport, Transcript
from holdover.store import backlog, events, folders, sessions
from holdover.store.database import obstacle
from holdover.store.sessions import Stored
from holdover.store.sync import Progress, Sync, problems

NEIGHBOURS = 3
MOST_UNSAVED = 64 * 2**20  # bytes of sessions that are read into a copy of the store, for one command
REMOTE_REST = 60  # seconds; forgetting many things must not wait for a dead team store each time


class History(OpenLoops, Skills):
    _no_remote_until = 0.0  # on the monotonic clock

    @explained
    def sync(self, *paths: Path, progress: Progress | None = None) -> SyncReport:
        """Index all that is new, or just these files and folders. `progress` gets bytes read, and in all."""

        def read() -> SyncReport:
            sync = Sync(self._db, self.config, self.env)
            report = sync.everything([os.fspath(path) for path in paths], progress)
            review.catch_up(self._db)
            report.errors += upkeep.catch_up(self._db, retry=True)
            return report

        def in_a_copy() -> SyncReport:
            report = Sync(self._db, self.config, self.env).newest(MOST_UNSAVED, progress)
            review.catch_up(self._db)
            if backlog.size(self._db, folders.excluded(self._db, self.config), 0):
                self._notes.append("Some of it was left unread, so this may be behind.")
            return report

        return self._catch_up(read, in_a_copy) or SyncReport()

    @explained
    def sync_recent(
        self,
        cwd: Path | None = None,
        *,
        session: str | None = None,
        agent: str | None = None,
        exclude: Iterable[str] = (),
    ) -> None:
        """Index just enough for `resume`, with the same arguments, to be right. The rest waits."""
        exclude = [exclude] if isinstance(exclude, str) else list(exclude)

        def read() -> SyncReport:
            sync, project = Sync(self._db, self.config, self.env), self._project(cwd)
            if session or exclude:
                recent.read_named(sync, project, [*exclude, session or ""])
            recent.catch_up(sync, project, self._scope(agent, exclude))
            review.catch_up(self._db)
            return sync.report

        try:
            report = self._catch_up(read, read) or SyncReport()
        except StoreError as error:
            if not obstacle(error) or not sessions.count(self._db, ()):
                raise
            self._fall_behind(error)
            return
        counts = [(report.skipped_lines, "line"), (len(report.errors), "file or folder")]
        unread = " and ".join(f"{count} {noun}{'(s)' * (count > 1)}" for count, noun in counts if count)
        self._notes += [f"{unread} could not be read; `holdover sync --problems` says where."] * bool(unread)

    @explained
    def sessions(
        self, cwd: Path | None = None, *, open: bool = False, limit: int = 0, agent: str | None = None
    ) -> list[Session]:
        """A project's sessions, or every project's, newest first. `open` keeps the open `loops`."""
        if open:
            return list(self.loops(cwd, limit=limit, agent=agent))
        if limit < 0:
            raise UsageError("the limit must be 0 (no limit) or more")
        db, presenter = self._db, Presenter(self._db, self.env)
        scope = None if cwd is None else self._project(cwd).folders()
        found: list[Session] = []
        condition, may_see = "agent = coalesce(?, agent)", self._may_see()
        for stored in sessions.newest(
            db, scope, folders.excluded(db, self.config), condition, self._agent(agent)
        ):
            if not may_see(stored.chat):
                continue
            found.append(presenter.session(stored))
            if len(found) == limit:
                break
        return found

    @explained
    def show(self, session: str, at: int | None = None, *, around: int = NEIGHBOURS) -> Transcript:
        """A session's events, or event `at` with `around` neighbours on each side. `ID#N` works too."""
        name, mark, number = session.rpartition("#")
        if mark and at is None:
            if not number.isdecimal() or len(number) > 10:
                raise UsageError(f"{session!r}: an event's number must follow the #, as in 6be7601b#41")
            session, at = name, int(number)
        db = self._db
        stored = self._session(session, folders.excluded(db, self.config))
        found = (
            list(events.every(db, stored.number))
            if at is None
            else events.around(db, stored.number, at, max(around, 0))
        )
        if at is not None and not found:
            raise UnknownSessionError(f"session {stored.id} has no event #{at}; it has {stored.events}")
        return Transcript(Presenter(db, self.env).session(stored), [present.entry(event) for event in found])

    @explained
    def problems(self) -> list[Problem]:
        """The lines, files and folders that could not be read."""
        return problems(self._db)

    @explained
    def forget(
        self,
        *ids: str,
        cwd: Path | None = None,
        before: str | date | None = None,
        memories: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Erase sessions for good: these, or those in `cwd` and below, or those that ended before a date.

        Only what is indexed can be erased, so sync first. The agents' own files stay. The memories
        drawn from the sessions are listed, and erased only with `memories`. The team store erases them too:
        now, or if it is away with the next push, and `remotes()` then says so.
        """
        from holdover.store import forget

        if bool(ids) == (cwd is not None or before is not None):
            raise UsageError("name the sessions to forget by their ids, or else with --cwd or --before")
        if cwd == "":
            raise UsageError("the folder to forget is empty text; write . for the current one")
        db = self._db
        chosen: list[Stored] = [self._session(name) for name in ids]
        if not ids:
            older = sessions.where(db, "ended < ? ORDER BY ended DESC", forget.moment(before))
            may_see = self._may_see()
            chosen = [stored for stored in older if may_see(stored.chat)]
        notes: list[str] = []
        if cwd is not None:
            given = os.path.abspath(self.config.places.expand(os.fspath(cwd)))
            below = {folder.path for folder in folders.every(db) if folder.lies_in(given)}
            chosen = [stored for stored in chosen if stored.cwd in below]
            notes = list(forget.beyond(db, below, chosen)) if before is None else []
        chosen = forget.with_bare_copies(db, chosen)
        presenter = Presenter(db, self.env)
        listed = [presenter.session(stored) for stored in chosen]
        drawn = shelf.drawn_from(db, chosen)
        if chosen and not dry_run:
            forget.erase(db, chosen, with_memories=memories)
            self._pass_on_forgetting()
        return Forgotten(listed, drawn, dry_run, notes)

    def forget_memory(self, id: str) -> Memory:
        memory = super().forget_memory(id)
        self._pass_on_forgetting()
        return memory

    def forget_skill(self, name: str) -> Skill:
        skill = super().forget_skill(name)
        self._pass_on_forgetting()
        return skill

    @explained
    def _pass_on_forgetting(self) -> None:
        if self._db.meta("remote.url") and time.monotonic() >= self._no_remote_until:
            from holdover.team import transfer

            try:
                transfer.push(self._db, self.config, self.env, only_forgotten=True)
            except HoldoverError:
                self._no_remote_until = time.monotonic() + REMOTE_REST
