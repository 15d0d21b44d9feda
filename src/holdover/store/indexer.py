"""Reading one session's sources into the store."""

from __future__ import annotations

import json
import os
import sqlite3
import zlib

from holdover import agents
from holdover.agents.base import MAX_LISTED_PROBLEMS, Head, Reading, Source
from holdover.agents.jsonl import MISSHAPEN
from holdover.digest.fold import Fold
from holdover.record import Record
from holdover.store import arrivals, copies, digests, events, folders, recorded, sessions
from holdover.store.clean import scrub
from holdover.store.survey import describe, version_of
from holdover.store.writer import Writer, keyed
from holdover.system.repo import normalise_remote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from holdover.agents.base import Agent
    from holdover.model import SyncReport
    from holdover.store.backlog import Waiting
    from holdover.store.database import Database
    from holdover.store.search_index import Row
    from holdover.store.survey import Survey
    from holdover.store.writer import Item

OPEN_FILES = 32


class Member(Record):
    """One of a session's sources: its own, or a subagent's."""

    number: int
    source: Source
    head: Head
    pending: bool
    readable: bool
    state: dict[str, Any] | None
    reading: Reading | None = None


class _Unreadable(Exception):
    def __init__(self, member: Member, cause: Exception) -> None:
        self.member = member
        self.message = describe(member.source.path, cause)


class Indexer:
    def __init__(self, db: Database, survey: Survey, report: SyncReport) -> None:
        self.db = db
        self.survey = survey
        self.report = report
        self._titles: dict[str, Mapping[str, str]] = {}
        self._folders: set[str] = set()

    def index(self, waiting: Waiting, later: list[Row]) -> None:
        """Read what is new of one session. A source that cannot be read is noted, and the rest go on.

        A new session's passages are added to `later`, for the caller to insert into the search index.
        """
        agent = agents.load(waiting.agent)
        with self.db.writing():
            if recorded.is_forgotten(self.db, agent.name, waiting.id):
                self.db.run(
                    f"{sessions.FAMILY} UPDATE sources SET pending = 0 WHERE id IN family_sources",
                    waiting.id,
                    agent.name,
                )
                return
            while True:
                members = self._members(agent, waiting.id)
                if not any(member.pending for member in members):
                    return  # another process has read it meanwhile
                try:
                    with self.db.writing():
                        later += self._read(agent, waiting.id, members)
                    return
                except _Unreadable as failure:
                    self.report.errors.append(failure.message)
                    self.db.run(
                        "UPDATE sources SET error = ? WHERE id = ?", failure.message, failure.member.number
                    )
                except (ArithmeticError, RecursionError, sqlite3.ProgrammingError, *MISSHAPEN) as error:
                    self.report.errors.append(message := describe(members[0].source.path, error))
                    sql = "UPDATE sources SET pending = 0, error = ? WHERE id = ?"
                    self.db.run_many(sql, [(message, m.number) for m in members if m.pending])
                    return

    def _members(self, agent: Agent, session: str) -> list[Member]:
        rows = self.db.rows(
            f"""{sessions.FAMILY}
            SELECT id, path, stamp, size, name, session, cwd, last, parent, headless,
                pending, gone, error, state
            FROM sources LEFT JOIN readings ON source = id WHERE id IN family_sources
            ORDER BY session != ?1, gone, last DESC, path""",
            session,
            agent.name,
        )
        return [
            Member(
                number=row[0],
                source=Source(*row[1:5]),
                head=Head(*row[5:10]),
                pending=bool(row[10]),
                readable=not row[11] and not row[12] and os.path.exists(row[1]),
                state=json.loads(row[13]) if row[13] else None,
            )
            for row in rows
        ]

    def _read(self, agent: Agent, session: str, members: list[Member]) -> list[Row]:
        db = self.db
        self._adopt_orphans(agent, session, members)
        for member in members:
            if member.readable and member.pending:
                recorded.give_way(db, agent.name, member.head.id)
                arrivals.give_way(db, agent.name, member.head.id)
        stored = db.row(
            "SELECT number, events, version, last_at, facts, fold "
            "FROM sessions JOIN digests ON session = number WHERE id = ? AND agent = ?",
            session,
            agent.name,
        )
        db.run_many(
            "UPDATE sources SET pending = 0 WHERE id = ?", [(m.number,) for m in members if m.pending]
        )
        if not stored and not members[0].readable:
            return []
        anew = (
            not stored
            or stored[2] != version_of(agent)
            or not all(self._can_go_on(agent, m) for m in members)
        )
        number = (
            stored[0]
            if stored
            else db.run("INSERT INTO sessions (agent, id) VALUES (?, ?)", agent.name, session).lastrowid
        )
        assert number is not None
        facts = json.loads(stored[4]) if stored else {}
        streams: list[Iterable[Item]] = []
        for member in members:
            if member.readable and (anew or member.pending):
                member.state = None if anew else member.state
                stream = self._stream(agent, member)
                streams.append(stream if len(streams) < OPEN_FILES else list(stream))
        if anew:
            numbers, kept = (
                self._clear(number, [m.number for m in members if m.readable]) if stored else ({}, [])
            )
            writer = Writer(db, number, Fold(members[0].head.cwd), 0, stored[3] if stored else 0, numbers)
            streams += kept
        else:
            writer = Writer(db, number, Fold.load(zlib.decompress(stored[5])), stored[1], stored[3], {})
        for item in _merged(streams):
            writer.add(*item)
        if not stored and members[0].head.parent is None:  # an orphan may be deleted by the next session
            writer.later = []
        writer.flush()
        for member in members:
            if member.reading:
                self._save_reading(member, member.reading)
                if member.head.id == session:
                    facts.update(_storable_facts(member.reading.facts))
        self._save(agent, members[0].head, writer, facts)
        copies.link(db, number, writer.anchors)
        if members[0].head.parent is None:
            self.report.added += not stored
            self.report.updated += bool(stored)
        return writer.later or []

    def _adopt_orphans(self, agent: Agent, session: str, members: list[Member]) -> None:
        """A subagent that was read before its parent turned up stands alone no longer."""
        for member in members:
            if member.head.id != session and member.state is not None and member.readable:
                sql = "SELECT number FROM sessions WHERE id = ? AND agent = ? AND subagent"
                if number := self.db.value(sql, member.head.id, agent.name):
                    sessions.delete(self.db, number)
                    member.state, member.pending = None, True

    def _can_go_on(self, agent: Agent, member: Member) -> bool:
        if not (member.readable and member.pending) or member.state is None:
            return True
        try:
            return agent.can_continue(member.source, member.state)
        except Exception as error:
            raise _Unreadable(member, error) from error

    def _stream(self, agent: Agent, member: Member) -> Iterator[Item]:
        member.reading = Reading(member.head, member.state)
        try:
            yield from keyed(member.number, agent.read(member.source, member.reading))
        except Exception as error:
            raise _Unreadable(member, error) from error

    def _clear(self, number: int, readable: list[int]) -> tuple[dict[int, int], list[Iterable[Item]]]:
        """Delete a session's events. Returns their numbers, and the events that cannot be read again."""
        db, bounds = self.db, events.bounds(number)
        numbers = dict(db.rows(f"SELECT key, at FROM events WHERE {events.OF_SESSION}", *bounds))
        db.run("CREATE TEMP TABLE IF NOT EXISTS kept AS SELECT * FROM events WHERE 0")
        db.run("DELETE FROM kept")
        db.run(
            f"INSERT INTO kept SELECT * FROM events WHERE {events.OF_SESSION} "
            "AND source NOT IN (SELECT value FROM json_each(?))",
            *bounds,
            json.dumps(readable),
        )
        sessions.delete_events(db, number)
        rows = db.run(f"SELECT source, key, {events.COLUMNS} FROM kept ORDER BY rowid")
        return numbers, [((row[0], row[1], events.from_row(row[2:])) for row in rows)]

    def _save_reading(self, member: Member, reading: Reading) -> None:
        skipped, problems, unknown = reading.skipped, reading.problems, scrub(reading.unknown)
        before = self.db.row(
            "SELECT skipped, problems, unknown FROM readings WHERE source = ?", member.number
        )
        if before and member.state is not None:
            skipped += before[0]
            problems = (json.loads(before[1]) + problems)[:MAX_LISTED_PROBLEMS]
            for kind, count in json.loads(before[2]).items():
                unknown[kind] = unknown.get(kind, 0) + count
        values = (json.dumps(value) for value in (problems, unknown, scrub(reading.state)))
        self.db.run("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?, ?)", member.number, skipped, *values)
        self.report.skipped_lines += reading.skipped

    def _save(self, agent: Agent, head: Head, writer: Writer, facts: dict[str, Any]) -> None:
        if title := self._title(agent, head.id):
            facts["title"] = scrub(title)
        cwd = facts.get("cwd") or head.cwd
        if cwd and cwd not in self._folders:
            self._folders.add(cwd)
            folders.refresh(self.db, cwd, facts.get("remote"))
        digests.save(writer, head, facts, version_of(agent))

    def _title(self, agent: Agent, session: str) -> str | None:
        if agent.name not in self._titles:
            try:
                self._titles[agent.name] = agent.titles(self.survey.env)
            except OSError:
                self._titles[agent.name] = {}
        return self._titles[agent.name].get(session)


def _merged(streams: list[Iterable[Item]]) -> Iterable[Item]:
    if len(streams) == 1:
        return streams[0]
    from heapq import merge

    return merge(*streams, key=lambda item: item[2].time)


def _storable_facts(facts: dict[str, Any]) -> dict[str, Any]:
    if facts.get("remote"):
        facts["remote"] = normalise_remote(facts["remote"])
    return {name: scrub(value) for name, value in facts.items() if value not in (None, "")}
