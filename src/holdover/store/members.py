"""A session's sources, its own and its subagents': reading them as one stream, and noting how far."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from heapq import merge
from typing import Any

from holdover import agents
from holdover.agents.base import MAX_LISTED_PROBLEMS, Agent, Head, Reading, Source
from holdover.store import sessions
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.survey import describe
from holdover.store.writer import Item, keyed
from holdover.system.repo import normalise_remote

Stream = Callable[[Agent, "Member"], Iterator[Item]]

OPEN_FILES = 32


@dataclass
class Member:
    """A row of `sources`. `state` is where the last reading ended, and `reading` the one under way."""

    number: int
    source: Source
    head: Head
    pending: bool
    readable: bool
    state: dict[str, Any] | None
    reading: Reading | None
    cut: int | None = None  # see `Agent.cuts`


class Unreadable(Exception):
    def __init__(self, member: Member, cause: Exception) -> None:
        self.member = member
        self.message = describe(member.source.path, cause)


def of(db: Database, agent: str, session: str) -> list[Member]:
    """The session's own source comes first."""
    rows = db.rows(
        f"""{sessions.FAMILY}
        SELECT id, path, stamp, size, name, session, cwd, last, parent, headless, pending, gone, error, state
        FROM sources LEFT JOIN readings ON source = id WHERE id IN family_sources
        ORDER BY session != ?1, gone, last DESC, path""",
        session,
        agent,
    )
    family = [
        Member(
            *(row[0], Source(*row[1:5]), Head(*row[5:10]), bool(row[10])),
            not row[11] and not row[12] and os.path.exists(row[1]),
            json.loads(row[13]) if row[13] else None,
            None,
        )
        for row in rows
    ]
    own = [member for member in family if member.readable and member.head.id == session]
    if len(own) > 1:
        cuts = agents.load(agent).reader.cuts([member.source for member in own])
        for member in own:
            member.cut = cuts.get(member.source.path)
    return family


def can_go_on(agent: Agent, family: list[Member]) -> bool:
    """Whether what is stored still stands. It may not if the session has moved, or has a further file."""
    own = [member for member in family if member.head.id == family[0].head.id]
    is_new = [member.state is None for member in own if member.readable or member.state is not None]
    if any(is_new) and not all(is_new):
        return False
    return all(_has_only_grown(agent, member) for member in family)


def _has_only_grown(agent: Agent, member: Member) -> bool:
    if not member.readable or member.state is None:
        return True
    if member.state.get("cut") != member.cut:
        return False
    if not member.pending:
        return True
    try:
        return agent.reader.can_continue(member.source, member.state)
    except Exception as error:
        raise Unreadable(member, error) from error


def stream(agent: Agent, member: Member) -> Iterator[Item]:
    member.reading = Reading(member.head, member.state)
    if member.cut is not None:
        member.reading.state["cut"] = member.cut
    try:
        for item in keyed(member.number, agent.reader.read(member.source, member.reading)):
            item[2].cwd = member.reading.state.get("cwd") or member.head.cwd
            yield item
    except Exception as error:
        raise Unreadable(member, error) from error


def merged(streams: list[Iterable[Item]]) -> Iterable[Item]:
    if len(streams) == 1:
        return streams[0]
    few = streams[:OPEN_FILES] + [list(each) for each in streams[OPEN_FILES:]]
    return merge(*few, key=lambda item: item[2].time)


def facts(members: list[Member], outside: dict[str, Any]) -> dict[str, Any]:
    """What has been read about the session itself, fit to store."""
    found: dict[str, Any] = {}
    for member in members:
        if member.reading and member.head.id == members[0].head.id:
            found |= {name: value for name, value in member.reading.facts.items() if value not in (None, "")}
    if "remote" in found and (remote := normalise_remote(found.pop("remote"))):
        found["remote"] = remote
    return dict(scrub(found | outside))


def save_reading(db: Database, source: int, reading: Reading, *, continued: bool) -> None:
    """Note how far a source was read. If this `continued` an earlier reading, what they skipped adds up."""
    skipped, problems, unknown = reading.skipped, reading.problems, dict(scrub(reading.unknown))
    sql = "SELECT skipped, problems, unknown FROM readings WHERE source = ?"
    if continued and (before := db.row(sql, source)):
        skipped_before, problems_before, unknown_before = before
        skipped += skipped_before
        problems = (json.loads(problems_before) + problems)[:MAX_LISTED_PROBLEMS]
        for kind, count in json.loads(unknown_before).items():
            unknown[kind] = unknown.get(kind, 0) + count
    values = (source, skipped, json.dumps(problems), json.dumps(unknown), json.dumps(scrub(reading.state)))
    db.run("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?, ?)", *values)
