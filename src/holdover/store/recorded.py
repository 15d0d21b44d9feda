"""Sessions that are recorded event by event. A transcript of the same session takes their place."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from holdover import digest, redact
from holdover.agents.base import Head
from holdover.config import Config
from holdover.digest.state import DigestState
from holdover.model import Event
from holdover.store import digests, events, folders, sessions, sightings
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.store.writer import Writer, keyed

UNSEEN_REPLY = "(The turn ended. Its reply was not recorded.)"
SOURCE = 0  # in `events`; those of transcripts count from 1
# agentmemory's hooks do not say which agent runs them, so a session under this name may be any agent's.
ANY_AGENT = "agentmemory"
_SAME_AGENT = f"(agent = ?2 OR ?2 = '{ANY_AGENT}')"


@dataclass
class Recording:
    """A session to record. What is optional counts the first time that it is given."""

    agent: str
    id: str
    time: float
    cwd: str | None = None
    chat: str | None = None
    title: str | None = None
    project: str | None = None


def write(db: Database, config: Config, recording: Recording, found: Iterable[Event]) -> int | None:
    """Open the session and add events. They are flushed to the disk when this returns.

    Returns the number of the last new event: None if there is none, or the session is not to be recorded.
    """
    with db.writing(durably=True):
        if is_forgotten(db, recording.agent, recording.id) or _has_transcript(db, recording):
            return None
        writer, facts = _open(db, recording)
        writer.fence = Fence(config, facts)
        before = writer.last_at
        facts = {"cwd": recording.cwd, "chat": recording.chat, **facts}
        if facts["cwd"] and not writer.state.work.cwd:
            writer.state.work.cwd = facts["cwd"]
            sightings.refresh(db, facts["cwd"], None)
        # An excluded session gets its row all the same: its later events may not name the folder again.
        if not _is_excluded(db, config, {facts["cwd"], recording.cwd}):
            facts.setdefault("title", scrub(recording.title))
            for item in keyed(SOURCE, found):
                writer.add(*item)
        writer.flush()
        facts = {name: value for name, value in facts.items() if value}
        head = Head(recording.id, None, recording.time)
        digests.save(writer, head, facts, f"0.{redact.VERSION}.{digest.VERSION}")
        db.run(
            """INSERT INTO recorded VALUES (?1, 1, ?2)
            ON CONFLICT DO UPDATE SET open = 1, project = coalesce(project, ?2)""",
            writer.session,
            scrub(recording.project),
        )
        if writer.last_at == before:
            return None
        # A copy that goes on here is this machine's to push, and no longer a pull's to replace.
        db.run("DELETE FROM arrivals WHERE session = ? AND owner IS NULL", writer.session)
        return writer.last_at


def close(db: Database, number: int) -> None:
    """Note that the agent has stopped, until it records something more."""
    db.run("UPDATE recorded SET open = 0 WHERE session = ?", number)


def add_closed(db: Database, number: int) -> None:
    """Count an imported session among the recorded, so that a transcript of it takes its place."""
    db.run("INSERT OR IGNORE INTO recorded VALUES (?, 0, NULL)", number)


def is_open(db: Database, number: int) -> bool:
    return bool(db.value("SELECT open FROM recorded WHERE session = ?", number))


def is_forgotten(db: Database, agent: str, session: str) -> bool:
    sql = f"SELECT 1 FROM forgotten WHERE id = ?1 AND ({_SAME_AGENT} OR agent = '{ANY_AGENT}')"
    return bool(db.value(sql, session, agent))


def give_way(db: Database, agent: str, session: str) -> None:
    """Drop what was recorded of a session whose transcript is about to be read."""
    sql = "SELECT number FROM sessions JOIN recorded ON session = number WHERE id = ? AND agent IN (?, ?)"
    for (number,) in db.rows(sql, session, agent, ANY_AGENT):
        sessions.delete(db, number)


def _has_transcript(db: Database, recording: Recording) -> bool:
    sql = f"""SELECT path FROM sources JOIN readings ON source = id
        WHERE session = ?1 AND {_SAME_AGENT} AND NOT gone"""
    return any(os.path.exists(path) for (path,) in db.rows(sql, recording.id, recording.agent))


def _is_excluded(db: Database, config: Config, paths: set[str | None]) -> bool:
    return bool(config.settings.get("exclude")) and any(
        (folders.get(db, path) or folders.look_at(path)).is_excluded(config) for path in paths if path
    )


def _open(db: Database, recording: Recording) -> tuple[Writer, dict[str, Any]]:
    """A writer at the end of the session, and its facts."""
    row = db.row(
        f"""SELECT number, cwd, events, version, last_at, facts, fold
        FROM sessions JOIN digests ON session = number WHERE id = ?1 AND {_SAME_AGENT}""",
        recording.id,
        recording.agent,
    )
    if row is None:
        number = sessions.add(db, recording.agent, recording.id)
        state = DigestState.begin(None)
        state.started = recording.time
        return Writer(db, number, state, 0, 0, {}), {}
    number, cwd, count, version, last_at, facts, folded = row
    if version.endswith(f".{digest.VERSION}"):
        state = DigestState.load(zlib.decompress(folded))
    else:
        state = DigestState.begin(cwd)
        for event in events.every(db, number):
            state.add(event)
    return Writer(db, number, state, count, last_at, {}), json.loads(facts) | ({"cwd": cwd} if cwd else {})
