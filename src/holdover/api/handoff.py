"""Flags and resets. Every start-up loads this, so the work is imported late."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from holdover import agents
from holdover.api.core import Core, Path, explained
from holdover.errors import HoldoverError, UsageError
from holdover.find import recent
from holdover.find.present import iso
from holdover.handoff.board import Board
from holdover.handoff.dispatch import Dispatch
from holdover.handoff.flagfile import Audience, FlagFile
from holdover.model import Delivery, Flag
from holdover.store import outbox, sessions
from holdover.store.sessions import Stored
from holdover.store.sync import Sync
from holdover.system.paths import within


class Handoff(Core):
    _now: Callable[[], float] = staticmethod(time.time)

    @explained
    def set_flag(
        self,
        name: str,
        *,
        next: str | None = None,
        data: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        remote: bool = False,
    ) -> Flag:
        """Write a flag, replacing an earlier one, then do its `before` actions.

        A message that cannot be sent waits in the `outbox`. `cwd` names the project, for a flag that belongs
        to one. With `remote`, a flag that runs a command is refused unless it has `allow_remote = true`.
        """
        from holdover.handoff.flagfile import Audience

        _check(name, next, data)
        rule = self._board().rule(name)
        if remote and not rule.allow_remote and ("run" in rule.before or "run" in rule.after):
            raise UsageError(
                f"the flag {name} runs a command, so it cannot be set over MCP or HTTP; "
                f"to allow that, put allow_remote = true under [flags.{name}]"
            )
        agent, chat = self._setter()
        # A flag that is shown until it is cleared is for whichever agent goes on with the project.
        audience = Audience(None, agent if chat or rule.gone != "cleared" else None, chat)
        return self._set(replace(self._draft(name, audience, cwd), next=next or None, data=dict(data or {})))

    @explained
    def flags(self) -> list[Flag]:
        """The flags that are set, oldest first. Stale ones are listed until a start deletes them."""
        return self._shown(self._board().flags(), self._viewer().chat)

    def flag_problems(self) -> list[str]:
        """Which flag files are ignored, wholly or in part, and why."""
        board = self._board()
        board.everything()
        return sorted(board.problems)

    @explained
    def clear_flag(self, name: str, *, cwd: Path | None = None) -> list[Flag]:
        """Delete a flag without firing it. Returns what was deleted. Other projects keep theirs."""
        _check(name)
        dispatch, here = self._dispatch(), self._is_here(cwd)
        board = dispatch.board
        with self._db.writing():
            found = [flag for flag in board.flags() if flag.name == name and here(flag)]
            for flag in found:
                board.remove(flag)
                board.log(f"{name}: cleared")
                dispatch.withdraw(flag, "the flag was cleared")
        self._see_to_retries(dispatch)
        return self._shown(found, self._viewer().chat)

    @explained
    def fire_flags(
        self,
        name: str | None = None,
        *,
        cwd: Path | None = None,
        agent: str | None = None,
        chat: str | None = None,
    ) -> list[Flag]:
        """Do the `after` actions of every flag, or of one, and retry what waits. Returns those that fired.

        With `agent`, this is a start of that agent, or of one of its chats: only its flags fire.
        """
        from holdover.handoff.flagfile import Audience

        if name is not None:
            _check(name)
        if agent and name:
            raise UsageError("a start fires all of its flags; name a flag or an agent, not both")
        dispatch, here = self._dispatch(), self._is_here(cwd)
        if agent:
            fired = dispatch.board.claim_at_start(Audience(self._project(cwd).real, agent, chat))
        else:
            chat = chat or self._viewer().chat
            fired = dispatch.board.claim(lambda flag: name in (None, flag.name) and here(flag), chat)
        dispatch.drain(eager=True)
        self._see_to_retries(dispatch)
        return self._shown(fired, chat)

    @explained
    def outbox(self) -> list[Delivery]:
        """What flags have done in the last week, and what still waits, oldest first."""
        self._dispatch().drop_stale()  # the process that would have done it may have been ended
        return [
            Delivery(
                *(row.flag, row.phase, row.contact or None, row.message, row.state, row.tries, row.error),
                *(iso(row.queued), iso(row.finished or 0)),
            )
            for row in outbox.where(self._db)
        ]

    def handoff_log(self, limit: int = 100) -> list[str]:
        """The log's latest lines, oldest first. A `limit` of 0 is none."""
        from holdover.handoff.log import Log

        if limit < 0:
            raise UsageError("the limit must be 0 (no limit) or more")
        return Log(self.places.data).last(limit)

    def _board(self) -> Board:
        from holdover.handoff.board import Board
        from holdover.handoff.folders import Folders

        return Board(Folders(self.config, self.env, self._pinned), self._now)

    def _dispatch(self) -> Dispatch:
        from holdover.handoff.dispatch import Dispatch

        return Dispatch(self._board(), self._db, self.env)

    def _see_to_retries(self, dispatch: Dispatch) -> None:
        """Leave what still waits to a detached process, which outlasts this one."""
        from holdover.handoff import sender

        if dispatch.changed and os.path.exists(dispatch.board.folders.waiting):
            pinned = {"HOLDOVER_HOME": self.places.data} if self._pinned else {}
            try:
                sender.request(self.places.data, self.env | pinned)
            except OSError as error:
                dispatch.board.log(f"sending is put off until the next hook: {error.strerror}")

    def _shown(self, flags: list[FlagFile], chat: str | None) -> list[Flag]:
        from holdover.handoff.words import public

        board = self._board()
        own = [flag for flag in flags if flag.audience.chat in (None, chat) or self.config.is_owner(chat)]
        return [public(board.seen_by(flag, chat), board.is_stale(flag)) for flag in own]

    def _draft(self, name: str, audience: Audience, cwd: Path | None) -> FlagFile:
        board = self._board()
        if board.rule(name).scope == "project":
            audience = replace(audience, project=self._project(cwd).root)
        return board.draft(name, audience)

    def _set(self, flag: FlagFile) -> Flag:
        from holdover.handoff import words

        dispatch = self._dispatch()
        dispatch.check(flag.name)
        try:
            failure = dispatch.post(words.cleaned(flag))
        except OSError as error:
            raise HoldoverError(f"cannot write the flag {flag.path}: {error.strerror}") from error
        self._see_to_retries(dispatch)
        if failure:
            raise HoldoverError(
                f"{flag.name} is set, but its `before` command failed: {failure}; "
                f"set it again, or take it back with `holdover flag clear {flag.name}`"
            )
        return words.public(flag)

    def _is_here(self, cwd: Path | None) -> Callable[[FlagFile], bool]:
        folder = self._project(cwd).real
        return lambda flag: flag.audience.project is None or within(folder, flag.audience.project)

    def _setter(self) -> tuple[str | None, str | None]:
        """The agent and the chat that a flag is set from, if any."""
        if stored := self._own_session():
            return stored.agent, stored.chat
        if self._asker:
            return None, self._asker.chat
        return next((each.name for each in agents.every() if any(each.callers(self.env))), None), None

    def _own_session(self) -> Stored | None:
        """The caller's session, read now. Of agents that run one another, the latest to act."""
        scope = self._scope(None, ())
        own = [session for session in scope.without if session]
        if not own:
            return None
        recent.read_named(Sync(self._db, self.config, self.env), self._project(None), own)
        known = [stored for session in own for stored in sessions.where(self._db, "id = ?", session)]
        mine = (stored for stored in known if scope.chat in (None, stored.chat))
        return max(mine, key=lambda stored: stored.ended, default=None)


def _check(name: str, next: object = None, data: object = None) -> None:
    from holdover.config.handoff import FLAG_NAME, is_flag_name

    if not is_flag_name(name):
        raise UsageError(f"{str(name)[:80]!r} cannot name a flag: use {FLAG_NAME}")
    if not isinstance(next, str | None):
        raise UsageError("a flag's next step must be text")
    if not isinstance(data, Mapping | None):
        raise UsageError("a flag's data must map names to text")
    for key, value in (data or {}).items():
        if not (isinstance(key, str) and key.strip() and "=" not in key and isinstance(value, str)):
            raise UsageError(
                f"a flag's data must map names without = to text, and {str(key)[:80]!r} does not"
            )
