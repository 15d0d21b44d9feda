"""Reading one session's sources into the store."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from holdover import agents, redact
from holdover.agents import templates
from holdover.agents.base import Agent, Env, Head
from holdover.agents.jsonl import MISSHAPEN
from holdover.agents.templates import Template
from holdover.config import Config
from holdover.digest.state import DigestState
from holdover.model import SyncReport
from holdover.store import (
    copies,
    digests,
    events,
    folders,
    hook_notes,
    imported,
    members,
    newer_rules,
    recorded,
    sessions,
    sightings,
)
from holdover.store.backlog import Waiting
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.store.members import Member, Stream
from holdover.store.moves import Moves
from holdover.store.survey import BEST_REDACTION, describe, version_of
from holdover.store.writer import Item, Writer


class Indexer:
    def __init__(
        self, db: Database, config: Config, env: Env, report: SyncReport, stream: Stream | None = None
    ) -> None:
        self.db = db
        self.config = config
        self.env = env
        self.report = report
        self._stream = stream or members.stream
        self._titles: dict[str, dict[str, str]] = {}
        self._templates: dict[tuple[str, str | None], list[Template]] = {}
        self._attended = hook_notes.attendance(db.folder)
        self._folders: set[str] = set()

    def index(self, waiting: Waiting) -> None:
        """Read what is new of one session. A source that cannot be read is noted, and the rest go on."""
        db, agent = self.db, agents.load(waiting.agent)
        with db.writing():
            if recorded.is_forgotten(db, agent.name, waiting.id):
                sql = f"{sessions.FAMILY} UPDATE sources SET pending = 0 WHERE id IN family_sources"
                db.run(sql, waiting.id, agent.name)
                return
            while True:
                family = members.of(db, agent.name, waiting.id)
                if not any(member.pending for member in family):
                    return  # another process has read it meanwhile
                try:
                    with db.writing():
                        self._read(agent, waiting.id, family)
                    return
                except members.Unreadable as failure:
                    self.report.errors.append(failure.message)
                    db.run(
                        "UPDATE sources SET error = ? WHERE id = ?", failure.message, failure.member.number
                    )
                except (ArithmeticError, RecursionError, sqlite3.ProgrammingError, *MISSHAPEN) as error:
                    self.report.errors.append(message := describe(family[0].source.path, error))
                    sql = "UPDATE sources SET pending = 0, error = ? WHERE id = ?"
                    db.run_many(sql, [(message, m.number) for m in family if m.pending])
                    return

    def _outside_facts(self, agent: Agent, session: str) -> dict[str, Any]:
        """The facts that are kept outside the session: its title, and whether a person attended it."""
        if agent.name not in self._titles:
            self._titles[agent.name] = {}
            for env in hook_notes.environments(self.db.folder, agent, self.env):
                with suppress(OSError):
                    self._titles[agent.name].update(agent.reader.titles(env))
        found = {
            "title": self._titles[agent.name].get(session) or None,
            "attended": self._attended.get(f"{agent.name} {session}"),
        }
        return {name: value for name, value in found.items() if value is not None}

    def _templates_in(self, agent: Agent, cwd: str | None) -> list[Template]:
        if (agent.name, cwd) not in self._templates:
            try:
                homes = hook_notes.environments(self.db.folder, agent, self.env)
                found = [each for env in homes for each in agent.reader.templates(env, cwd)]
                self._templates[agent.name, cwd] = templates.parse(dict.fromkeys(found))
            except (OSError, ValueError):  # the folder is as a transcript gives it, and may be no path
                self._templates[agent.name, cwd] = []
        return self._templates[agent.name, cwd]

    def _look_at_folder(self, head: Head, facts: dict[str, Any]) -> None:
        """Each folder once a run."""
        cwd = facts.get("cwd") or head.cwd
        if cwd and cwd not in self._folders:
            self._folders.add(cwd)
            sightings.refresh(self.db, cwd, facts.get("remote"))

    def _is_excluded(self, path: str | None) -> bool:
        folder = folders.get(self.db, path)
        return bool(folder and folder.is_excluded(self.config))

    def _read(self, agent: Agent, session: str, family: list[Member]) -> None:
        db, head = self.db, family[0].head
        self._make_way(agent, session, family)
        sql = """SELECT number, events, version, last_at, facts, fold, subagent
            FROM sessions JOIN digests ON session = number WHERE id = ? AND agent = ?"""
        stored = db.row(sql, session, agent.name)
        db.run_many("UPDATE sources SET pending = 0 WHERE id = ?", [(m.number,) for m in family if m.pending])
        if not stored and not family[0].readable:
            return
        due = [member for member in family if member.readable]
        kept: list[Iterable[Item]] = []
        newer, is_behind = None, (db.meta(BEST_REDACTION) or 0) > redact.VERSION
        is_same = stored and (stored[2], stored[6]) == (version_of(agent), head.parent is not None)
        facts = json.loads(stored[4]) if stored else {}
        if is_same and facts.get("exclude", []) == self.config.exclude and members.can_go_on(agent, family):
            writer = Writer(
                db, stored[0], DigestState.load(zlib.decompress(stored[5])), stored[1], stored[3], {}
            )
            writer.fence = Fence(self.config, facts, shell_stays=agent.shell_stays)
            writer.moves = moves = Moves(head.cwd, facts)
            due = [member for member in due if member.pending]
        else:
            for member in due:
                member.state = None
            number, last_at = (stored[0], stored[3]) if stored else (sessions.add(db, agent.name, session), 0)
            # Stored events do not say where they happened, so without its file it stays where it is filed.
            stays = not family[0].readable and not self._is_excluded(facts.get("cwd"))
            moves = Moves(head.cwd, facts if stays else None)
            writer = Writer(db, number, DigestState.begin(moves.folder), 0, last_at, {})
            writer.moves = moves
            writer.fence = Fence(self.config, shell_stays=agent.shell_stays)
            if stored:
                if is_behind:
                    newer = newer_rules.Redactions(db, number)
                self._keep_what_files_have_lost(agent, number, due)
                writer.numbers, kept = self._clear(number, [member.number for member in due])
        continued = {member.number for member in due if member.state is not None}
        writer.templates = self._templates_in(agent, head.cwd)
        items = members.merged([*(self._stream(agent, member) for member in due), *kept])
        writer.add_all(newer.applied_to(items) if newer else items)
        writer.flush()
        if agent.deletes_undone and not any(member.reading and member.reading.skipped for member in family):
            writer.undone.update(writer.numbers.values())
        for member in family:
            if member.reading:
                members.save_reading(db, member.number, member.reading, continued=member.number in continued)
                self.report.skipped_lines += member.reading.skipped
        redacted = newer_rules.redacted_among(facts) if is_behind else {}
        facts |= members.facts(family, self._outside_facts(agent, session)) | redacted
        facts = moves.amended(facts)
        for _, left in moves.left:
            sightings.notice(db, left)
        self._look_at_folder(head, facts)
        digests.save(writer, head, facts, version_of(agent))
        copies.link(db, writer.session, writer.anchors)
        if head.parent is None:
            self.report.added += not stored
            self.report.updated += bool(stored)

    def _make_way(self, agent: Agent, session: str, family: list[Member]) -> None:
        """Drop what stood in for these sources: a subagent read before its parent, a recording, a copy."""
        for member in family:
            if member.head.id != session and member.state is not None and member.readable:
                sql = "SELECT number FROM sessions WHERE id = ? AND agent = ? AND subagent"
                if number := self.db.value(sql, member.head.id, agent.name):
                    sessions.delete(self.db, number)
                    member.state, member.pending = None, True
            if member.readable and member.pending:
                recorded.give_way(self.db, agent.name, member.head.id)
                imported.give_way(self.db, agent.name, member.head.id)

    def _keep_what_files_have_lost(self, agent: Agent, number: int, family: list[Member]) -> None:
        """A file that begins after all that was read from it is a sequel. Those events now have no source."""
        its_events = f"{events.OF_SESSION} AND source = ?"
        for member in family:
            try:
                begins = agent.reader.begins(member.source)
            except OSError as error:
                raise members.Unreadable(member, error) from error
            values = *events.bounds(number), member.number
            latest = begins and self.db.value(f"SELECT max(time) FROM events WHERE {its_events}", *values)
            if latest and latest < begins:
                self.db.run(f"UPDATE events SET source = {recorded.SOURCE} WHERE {its_events}", *values)

    def _clear(self, number: int, readable: list[int]) -> tuple[dict[int, int], list[Iterable[Item]]]:
        """Delete a session's events. Returns their numbers, and the events that cannot be read again."""
        db, bounds = self.db, events.bounds(number)
        numbers = dict(db.rows(f"SELECT key, at FROM events WHERE {events.OF_SESSION}", *bounds))
        db.run("CREATE TEMP TABLE IF NOT EXISTS sourceless AS SELECT * FROM events WHERE 0")
        db.run("DELETE FROM sourceless")
        db.run(
            f"INSERT INTO sourceless SELECT * FROM events WHERE {events.OF_SESSION} "
            "AND source NOT IN (SELECT value FROM json_each(?))",
            *bounds,
            json.dumps(readable),
        )
        sessions.delete_events(db, number)
        rows = db.run(f"SELECT source, key, {events.COLUMNS} FROM sourceless ORDER BY rowid")
        return numbers, [((row[0], row[1], events.from_row(row[2:])) for row in rows)]
