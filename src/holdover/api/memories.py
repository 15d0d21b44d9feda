"""Memories. Every start-up loads this, so the work is imported late."""

from __future__ import annotations

from dataclasses import replace

from holdover.api.core import Core, Path, explained
from holdover.errors import HoldoverError, NotFoundError
from holdover.find import choose
from holdover.find.present import iso
from holdover.find.project import ABOVE, THEIRS
from holdover.keep import due, editing, notice, review
from holdover.keep.doubts import Doubts
from holdover.keep.shelf import Shelf, present
from holdover.model import Kept, Memory, MemoryChange
from holdover.store import folders, memories, sessions
from holdover.store.memories import NOT_ERASED, Row
from holdover.store.sessions import Stored
from holdover.store.sync import Sync


class Memories(Core):
    @explained
    def keep(self, session: str | None = None, *, cwd: Path | None = None, dry_run: bool = False) -> Kept:
        """Save what is new and durable in a session: by default the caller's own, or the latest in `cwd`."""
        from holdover.keep import boundary

        stored = self._session_to_keep(session, cwd)
        return boundary.keep(self._db, self.config, self.env, stored, dry_run=dry_run) if stored else Kept()

    @explained
    def keep_due(self) -> None:
        """Sync, then keep the sessions that the hooks have marked. Their background process calls this."""
        from holdover.keep.skills import upkeep

        waiting = due.names(self.config.places.data)
        Sync(self._db, self.config, self.env).everything([], None)
        upkeep.catch_up(self._db, retry=True)
        due.keep(self._db, self.config, self.env, waiting)

    @explained
    def notice(self, session: str | None = None, *, cwd: Path | None = None) -> str:
        """The words that ask a live agent to save what is new before its session is reset."""
        db = self._db
        stored = self._session_to_keep(session, cwd) if session else self._caller()
        shelf = Shelf.of_session(db, self.config, stored) if stored else self._shelf(cwd, None)
        known, proposed = (
            [present(db, row) for row in shelf.rows(f"state = '{state}'")] for state in ("active", "proposed")
        )
        return notice.text(known, proposed, stored)

    @explained
    def memories(self, cwd: Path | None = None, *, all: bool = False, state: str = "active") -> list[Memory]:
        """Those in `state` that apply in `cwd` (by default the current folder), the latest first.

        `all` gives every memory, in any state and of any project.
        """
        db = self._db
        review.catch_up(db)
        if all:
            hidden, may_see = folders.excluded(db, self.config), self._may_see()
            rows = memories.where(db, NOT_ERASED)
            return [present(db, row) for row in rows if row.project not in hidden and may_see(row.chat)]
        shelf = self._shelf(cwd, self._caller())
        if state != "active":
            return [present(db, row) for row in shelf.rows(NOT_ERASED) if row.state == state]
        return Doubts(shelf).presented()

    @explained
    def remember(
        self,
        text: str,
        *,
        cwd: Path | None = None,
        is_global: bool = False,
        kind: str = "fact",
        session: str | None = None,
        replaces: str | None = None,
        pin: bool = False,
    ) -> Memory:
        """Save a memory for the project in `cwd`, or for all. Secrets in it are redacted.

        `session` is the one that it comes from, by default the caller's own. A chat's memory stays in it.
        It supersedes the memory that `replaces` names, and any that it plainly reverses.
        With `pin` it is always told.
        """
        db = self._db
        source = self._session(session) if session else self._caller()
        if source and session and cwd is None:
            shelf = Shelf.of_session(db, self.config, source)
        else:
            shelf = self._shelf(cwd, source)
        with db.writing(durably=True):
            row = editing.add(shelf, text, kind, is_global=is_global, source=source, replaces=replaces)
            if pin:
                editing.pin(db, row)
        return present(db, row)

    @explained
    def pin_memory(self, id: str) -> Memory:
        """Always tell this memory, before any other. One that is not active is accepted too."""
        with self._db.writing(durably=True):
            return present(self._db, editing.pin(self._db, self._memory(id)))

    @explained
    def unpin_memory(self, id: str) -> Memory:
        """Let a memory take its turn with the others again."""
        with self._db.writing(durably=True):
            return present(self._db, editing.unpin(self._db, self._memory(id)))

    @explained
    def edit_memory(
        self, id: str, text: str | None = None, *, kind: str | None = None, expected: str | None = None
    ) -> Memory:
        """Change a memory's text or kind. The old wording stays in its history.

        `expected` is the text that the caller last saw. If the memory now has another, nothing is changed.
        """
        with self._db.writing(durably=True):
            row = self._memory(id)
            if expected not in (None, row.text):
                raise HoldoverError(f"memory {id} has changed meanwhile, and now reads: {row.text}")
            return present(self._db, editing.edit(self._db, row, text, kind))

    @explained
    def forget_memory(self, id: str) -> Memory:
        """Erase a memory's text for good, and return it as it was. `keep` does not bring it back."""
        return self._erase(id, "forgotten")

    @explained
    def accept_memory(self, id: str) -> Memory:
        """Make a proposed or superseded memory active. For an active one, settle the doubts on it."""
        with self._db.writing(durably=True):
            return present(self._db, editing.accept(self._db, self._memory(id)))

    @explained
    def reject_memory(self, id: str) -> Memory:
        """Erase a proposal, and return it as it was. It is not proposed again."""
        return self._erase(id, "rejected")

    @explained
    def undo_memory(self, id: str, text: str | None = None) -> Memory:
        """Take back an acceptance or a rejection. A rejected proposal was erased, so give its `text`."""
        with self._db.writing(durably=True):
            row = self._memory(id, "state != 'forgotten'")
            return present(self._db, editing.undo(self._db, row, text))

    @explained
    def memory_history(self, id: str) -> list[MemoryChange]:
        """What has happened to a memory, the earliest first."""
        found = memories.changes(self._db, self._memory(id, "1").id)
        return [
            MemoryChange(own, iso(time), action, text, other if action == "superseded" else None)
            for own, time, action, text, other in found
        ]

    def _erase(self, id: str, state: str) -> Memory:
        db = self._db
        with db.writing(durably=True):
            row = self._memory(id)
            if state == "rejected" and row.state != "proposed":
                raise HoldoverError(f"memory {id} is {row.state}, not proposed; `memory forget` erases it")
            memories.erase(db, row, state)
        memories.flush(db)
        return present(db, row)

    def _memory(self, id: str, condition: str = NOT_ERASED) -> Row:
        row = memories.find(self._db, id, condition)
        if not self._may_see()(row.chat):
            raise NotFoundError(f"memory {id!r} belongs to another chat, so it is not shown here")
        return row

    def _session_to_keep(self, session: str | None, cwd: Path | None) -> Stored | None:
        db, project = self._db, self._project(cwd)
        if session:
            return self._session(session, project.excluded)
        if cwd is None and (own := self._caller()) and own.cwd not in project.excluded:
            return own
        tier, latest = choose.best(db, project, replace(self._viewer(), without=[])) or (ABOVE, None)
        return None if tier in (THEIRS, ABOVE) else latest

    def _shelf(self, cwd: Path | None, caller: Stored | None) -> Shelf:
        chat = (caller and caller.chat) or self._viewer().chat
        return Shelf(self._db, self.config, self._project(cwd), chat)

    def _caller(self) -> Stored | None:
        """The session whose agent is asking, if it is indexed."""
        own = (sessions.where(self._db, "id = ?", session) for session in self._scope(None, ()).without)
        return max((stored for found in own for stored in found), key=lambda s: s.ended, default=None)
