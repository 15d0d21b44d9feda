"""From flags to the outbox, and from the outbox to people.

Things are done one at a time and recorded straight away, so a crash can repeat one of them at most.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping

from holdover.errors import ConfigError
from holdover.handoff import words
from holdover.handoff.board import Board
from holdover.handoff.contacts import Contacts
from holdover.handoff.flagfile import FlagFile
from holdover.handoff.lock import exclusive
from holdover.store import outbox
from holdover.store.database import Database
from holdover.store.outbox import COMMAND, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.store.outbox import State

MAX_TRIES = 20
LONGEST_PAUSE = 900
MAX_PER_HOUR = 10
OWED_SECONDS = 600  # how long after a crash a flag's `before` actions are still made up for
PATIENCE = 120  # seconds to wait for another process that is sending


class Dispatch:
    def __init__(self, board: Board, db: Database, env: Mapping[str, str]) -> None:
        self.board = board
        self.db = db
        self.now = board.now
        self.contacts = Contacts(board.config, env)
        self.cap: int = board.config.section("notify").get("max_per_hour", MAX_PER_HOUR)

    def check(self, name: str) -> None:
        """Refuse a flag that could not do its work. `after` runs in another environment than this one."""
        rule, known = self.board.rule(name), self.contacts.known
        later = [contact for contact in rule.after.get("notify", ()) if "url" in known[contact]]
        for contact in dict.fromkeys([*rule.before.get("notify", ()), *later]):
            if problem := self.contacts.check(contact):
                raise ConfigError(f"{name} was not set: contacts.{contact} cannot be used: {problem}")
        if (command := rule.before.get("run")) and not self.contacts.runner.find(command[0]):
            raise ConfigError(
                f"{name} was not set: flags.{name}.before.run: there is no program {command[0]}"
            )

    def post(self, flag: FlagFile) -> str | None:
        """Write the flag, then do its `before` actions. Returns why its command failed, if it did."""
        with self.db.writing():
            self._mark_waiting()
            for old in self.board.write(flag):
                self.withdraw(old, "the flag was set again")
            self._queue(flag, "before")
        self.drain(eager=True)
        for row in outbox.of(self.db, flag.name, flag.id, "before"):
            if row.contact == COMMAND and row.state != "done":
                return row.error or "it still waits for another process, which is busy with the outbox"
        return None

    def withdraw(self, flag: FlagFile, why: str) -> None:
        for row in outbox.pending(self.db):
            if (row.flag, row.flag_id) == (flag.name, flag.id):
                self._finish(row, "dropped", why)

    def drain(self, *, eager: bool = False) -> None:
        """Do what is due. `eager` does not wait for the pause after a failure to end."""
        with exclusive(self.board.folders.data, "outbox", PATIENCE) as mine:
            if mine:
                self._take_in()
                tried: set[int] = set()
                while row := self._next(tried, eager):
                    tried.add(row.id)
                    self._attempt(row)
                self._tidy()

    def next_due(self) -> float | None:
        return min((row.due for row in self._heads()), default=None)

    def _take_in(self) -> None:
        with self.db.writing():
            found = self.board.everything()
            for flag in found:
                if self.board.is_stale(flag):
                    continue
                owed = flag.ours and self.now() - flag.time < OWED_SECONDS
                if owed and not outbox.of(self.db, flag.name, flag.id, "before"):
                    self._queue(flag, "before")
                if flag.claimed:
                    self._fire(flag)
        for flag in found:
            if self.board.is_stale(flag) and flag.claimed:
                self.board.log(f"{flag.name}: deleted, as it is stale")
            if flag.claimed:
                self.board.remove(flag)

    def _fire(self, flag: FlagFile) -> None:
        steps = outbox.of(self.db, flag.name, flag.id, "after")
        retried = self.board.rule(flag.name).gone == "succeeded"
        if not steps or (retried and any(row.state == "failed" for row in steps)):
            self.board.log(f"{flag.name}: fired")
            self._queue(flag, "after")

    def _queue(self, flag: FlagFile, phase: str) -> None:
        actions = self.board.rule(flag.name).actions(phase)
        people, command = actions.get("notify", []), [COMMAND] * ("run" in actions)
        # People hear of a change before it is made, and of its end once that is true.
        for contact in people + command if phase == "before" else command + people:
            self._mark_waiting()
            message = words.message(flag, phase, actions.get("message")) if contact else ""
            step = (flag.name, flag.id, phase, contact)
            outbox.add(self.db, step, message, self.now(), self.board.expires(flag))

    def _heads(self) -> list[Row]:
        """Each contact's oldest message: "back online" must not overtake the warning."""
        heads: dict[str, Row] = {}
        for row in outbox.pending(self.db):
            heads.setdefault(row.contact, row)
        return list(heads.values())

    def _next(self, tried: set[int], eager: bool) -> Row | None:
        now = self.now()
        for row in outbox.pending(self.db):
            if (row.expires is not None and now > row.expires) or self.board.is_void(row.flag, row.queued):
                self._finish(row, "dropped", "the flag is stale")
        due = [row for row in self._heads() if row.id not in tried and (eager or row.due <= now)]
        # A service that has failed before may be slow again, so it goes last.
        return min(due, key=lambda row: (row.tries > 0, row.id), default=None)

    def _attempt(self, row: Row) -> None:
        if row.contact == COMMAND:
            self._run(row)
        elif outbox.sent_since(self.db, row.contact, self.now() - 3600) >= self.cap:
            self._finish(row, "held", f"the limit is {self.cap} messages an hour")
        else:
            error = self.contacts.send(row.contact, row.message)
            row.tries += 1
            if error and row.tries < MAX_TRIES:
                pause = min(2 ** (row.tries - 1), LONGEST_PAUSE)
                outbox.save(self.db, row.replace(error=error, due=self.now() + pause))
                self.board.log(f"{_named(row)}: try {row.tries} failed: {error}; the next is in {pause} s")
            else:
                self._finish(row, "failed" if error else "done", error)

    def _run(self, row: Row) -> None:
        """A command is not retried unasked: it may have done half of its work."""
        rule = self.board.rule(row.flag)
        command = rule.actions(row.phase).get("run")
        error = self.contacts.runner.run(command) if command else None
        row.tries += 1
        with self.db.writing():
            self._finish(row, "failed" if error else "done", error)
            if error and row.phase == "after" and rule.gone == "succeeded":
                for other in outbox.of(self.db, row.flag, row.flag_id, "after"):
                    if other.state == "pending":
                        self._finish(other, "failed", "it waits for the command to succeed")

    def _finish(self, row: Row, state: State, why: str | None) -> None:
        outbox.save(self.db, row.replace(state=state, error=why, finished=self.now()))
        verb = {"done": "sent" if row.contact else "done", "held": "held back"}.get(state, state)
        said = f'; it said "{row.message}"' if state == "held" else ""
        self.board.log(f"{_named(row)}: {verb}{f': {why}' if why else ''}{said}")

    def _tidy(self) -> None:
        with self.db.writing():
            flags = self.board.flags()
            for flag in flags:
                states = {row.state for row in outbox.of(self.db, flag.name, flag.id, "after")}
                if states and states <= {"done", "held"} and self.board.rule(flag.name).gone == "succeeded":
                    self.board.remove(flag)
                    self.board.log(f"{flag.name}: deleted, as its actions have succeeded")
            outbox.prune(self.db, self.now(), [flag.id for flag in flags])
            if not outbox.pending(self.db):
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(self.board.folders.waiting)

    def _mark_waiting(self) -> None:
        """Always within a transaction, like its removal, so that the two never cross."""
        os.close(os.open(self.board.folders.waiting, os.O_CREAT | os.O_WRONLY, 0o600))


def _named(row: Row) -> str:
    return f"{row.flag}: {row.phase}: " + (f"message to {row.contact}" if row.contact else "command")
