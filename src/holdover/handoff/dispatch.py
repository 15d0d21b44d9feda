"""From flags to the outbox, and from the outbox to people.

Things are done one at a time and recorded straight away, so a crash can repeat one of them at most.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from holdover.errors import ConfigError
from holdover.handoff import words
from holdover.handoff.contacts import Contacts
from holdover.handoff.flag_store import FlagStore
from holdover.handoff.flagfile import FlagFile
from holdover.store import outbox
from holdover.store.database import Database
from holdover.store.outbox import COMMAND, Row, State
from holdover.system.lock import exclusive

Turn = tuple[Row, Row | None]  # a message, and the one before it to that contact if that still waits

MAX_TRIES = 20  # for a flag that never goes stale
LAST_CALL = 1  # seconds before a flag goes stale at which its message gets a last try
LONGEST_PAUSE = 900
MAX_PER_HOUR = 10
OWED_SECONDS = 600  # how long after a crash a flag's `before` actions are still made up for
TIMEOUT = 120  # seconds to wait for another process that is sending


class Dispatch:
    def __init__(self, flag_store: FlagStore, db: Database, env: Mapping[str, str]) -> None:
        self.flag_store = flag_store
        self.db = db
        self.now = flag_store.now
        self.contacts = Contacts(flag_store.config, env)
        self.cap: int = flag_store.config.section("notify").get("max_per_hour", MAX_PER_HOUR)
        self.changed = False  # whether it has changed what waits in the outbox, or until when

    def check(self, name: str) -> None:
        """Refuse a flag that could not do its work. `after` runs in another environment than this one."""
        rule, known = self.flag_store.rule(name), self.contacts.known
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
            for old in self.flag_store.write(flag):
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
        with exclusive(os.path.join(self.flag_store.folders.data, "outbox.lock"), TIMEOUT) as mine:
            if mine:
                self._take_in()
                tried: set[int] = set()
                while turn := self._next(tried, eager):
                    tried.add(turn[0].id)
                    self._attempt(*turn)
                self._tidy()

    def next_due(self) -> float | None:
        """When there is next something to do: a try, or dropping a message that has gone stale."""
        stale = [row.expires for row in outbox.pending(self.db) if row.expires is not None]
        return min([*stale, *(row.due for row, _ in self._in_turn())], default=None)

    def drop_stale(self) -> None:
        for row in outbox.pending(self.db):
            expired = row.expires is not None and self.now() > row.expires
            if expired or self.flag_store.is_void(row.flag, row.queued):
                self._finish(row, "dropped", "the flag is stale")

    def _take_in(self) -> None:
        with self.db.writing():
            found = self.flag_store.everything()
            for flag in found:
                if self.flag_store.is_stale(flag):
                    continue
                owed = flag.ours and self.now() - flag.time < OWED_SECONDS
                if owed and not outbox.of(self.db, flag.name, flag.id, "before"):
                    self._queue(flag, "before")
                if flag.claimed:
                    self._fire(flag)
        for flag in found:
            if self.flag_store.is_stale(flag) and flag.claimed:
                self.flag_store.log(f"{flag.name}: deleted, as it is stale")
            if flag.claimed:
                self.flag_store.remove(flag)

    def _fire(self, flag: FlagFile) -> None:
        steps = outbox.of(self.db, flag.name, flag.id, "after")
        retried = self.flag_store.rule(flag.name).gone == "succeeded"
        if not steps or (retried and any(row.state == "failed" for row in steps)):
            self.flag_store.log(f"{flag.name}: fired")
            self._queue(flag, "after")

    def _queue(self, flag: FlagFile, phase: str) -> None:
        actions = self.flag_store.rule(flag.name).actions(phase)
        people = actions.get("notify", [])
        command = [COMMAND] if "run" in actions else []
        # People hear of a change before it is made, and of its end once that is true.
        for contact in people + command if phase == "before" else command + people:
            self._mark_waiting()
            self.changed = True
            message = words.message(flag, phase, actions.get("message")) if contact else ""
            step = (flag.name, flag.id, phase, contact)
            outbox.add(self.db, step, message, self.now(), self.flag_store.expires(flag))

    def _in_turn(self) -> list[Turn]:
        """A contact's oldest message, and the next for those of its recipients who have had that one."""
        turns: list[Turn] = []
        latest: dict[str, Row] = {}
        for row in outbox.pending(self.db):
            ahead, latest[row.contact] = latest.get(row.contact), row
            if ahead is None or ahead.receipts:
                turns.append((row, ahead))
        return turns

    def _next(self, tried: set[int], eager: bool) -> Turn | None:
        self.drop_stale()
        now = self.now()
        due = [turn for turn in self._in_turn() if turn[0].id not in tried and (eager or turn[0].due <= now)]
        first = {row.id for row, _ in due}
        due = [(row, ahead) for row, ahead in due if not (ahead and ahead.id in first)]
        # A service that has failed before may be slow again, so it goes last.
        return min(due, key=lambda turn: (turn[0].tries > 0, turn[0].id), default=None)

    def _attempt(self, row: Row, ahead: Row | None) -> None:
        if row.contact == COMMAND:
            self._run(row)
        elif not row.receipts and outbox.sent_since(self.db, row.contact, self.now() - 3600) >= self.cap:
            self._finish(row, "held", f"the limit is {self.cap} messages an hour")
        else:
            receipts = row.receipts.split()
            error = self.contacts.send(
                row.contact, row.message, receipts, ahead.receipts.split() if ahead else None
            )
            row = replace(row, tries=row.tries + 1, receipts=" ".join(receipts))
            if error:
                self._put_off(row, error)
            else:
                self._finish(row, "done", None)

    def _put_off(self, row: Row, error: str) -> None:
        """The log promises only a try that will be made."""
        pause = min(2 ** (row.tries - 1), LONGEST_PAUSE)
        if row.expires is not None:
            pause = min(pause, int(row.expires - LAST_CALL - self.now()))
        with self.db.writing():
            if outbox.is_dropped(self.db, row):
                return  # its flag was cleared or replaced during the try
            if pause < 1:
                self._finish(row, "dropped", f"the flag is stale, and try {row.tries} failed: {error}")
            elif row.expires is None and row.tries >= MAX_TRIES:
                self._finish(row, "failed", error)
            else:
                outbox.save(self.db, replace(row, error=error, due=self.now() + pause))
                self.changed = True
                self.flag_store.log(
                    f"{_named(row)}: try {row.tries} failed: {error}; the next is in {pause} s"
                )

    def _run(self, row: Row) -> None:
        """A command is not retried unasked: it may have done half of its work."""
        rule = self.flag_store.rule(row.flag)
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
        outbox.save(self.db, replace(row, state=state, error=why, finished=self.now()))
        self.changed = True
        verb = {"done": "sent" if row.contact else "done", "held": "held back"}.get(state, state)
        said = f'; it said "{row.message}"' if state == "held" else ""
        self.flag_store.log(f"{_named(row)}: {verb}{f': {why}' if why else ''}{said}")

    def _tidy(self) -> None:
        with self.db.writing():
            flags = self.flag_store.flags()
            for flag in flags:
                states = {row.state for row in outbox.of(self.db, flag.name, flag.id, "after")}
                if (
                    states
                    and states <= {"done", "held"}
                    and self.flag_store.rule(flag.name).gone == "succeeded"
                ):
                    self.flag_store.remove(flag)
                    self.flag_store.log(f"{flag.name}: deleted, as its actions have succeeded")
            outbox.prune(self.db, self.now(), [flag.id for flag in flags])
            if not outbox.pending(self.db):
                with suppress(FileNotFoundError):
                    os.unlink(self.flag_store.folders.waiting)

    def _mark_waiting(self) -> None:
        """Always within a transaction, like its removal, so that the two never cross."""
        os.close(os.open(self.flag_store.folders.waiting, os.O_CREAT | os.O_WRONLY, 0o600))


def _named(row: Row) -> str:
    return f"{row.flag}: {row.phase}: " + (f"message to {row.contact}" if row.contact else "command")
