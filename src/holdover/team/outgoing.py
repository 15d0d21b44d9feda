"""The store's rows as portable records."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache, partial

from pydantic import ValidationError

from holdover.config import Config
from holdover.store import events, folders, imported, loops, memories, sessions, skills
from holdover.store.database import Database
from holdover.team import places, portable
from holdover.team.portable import Bundle, Source


def author(db: Database, kind: str, key: str) -> str | None:
    """The colleague that a memory or a skill came from."""
    found: str | None = db.value("SELECT owner FROM authors WHERE kind = ? AND id = ?", kind, key)
    return found


@contextmanager
def left_out(kind: str, key: str, errors: list[str]) -> Iterator[None]:
    """One odd record must not keep the others from leaving."""
    try:
        yield
    except ValidationError as error:
        errors.append(f"the {kind} {key[:80]!r} was left out: {portable.cause(error)}")


class Outgoing:
    def __init__(self, db: Database, config: Config) -> None:
        self.db = db
        self.config = config
        self.machine: str = config.section("team").get("machine") or socket.gethostname()
        self._place = cache(partial(places.describe, db, config))

    def everything(self, errors: list[str]) -> Iterator[Bundle]:
        """All but the excluded projects. What fits no record is named in `errors`."""
        db, excluded = self.db, set(folders.excluded(self.db, self.config))
        for agent, session in db.rows("SELECT agent, id FROM forgotten"):
            with left_out("forgotten session", session, errors):
                yield portable.Forgotten(agent=agent, id=session), ()
        for stored in sessions.where(db, "1 ORDER BY number"):
            if stored.cwd not in excluded:
                with left_out("session", stored.id, errors):
                    yield self.session(stored), self.events(stored)
        for memory in memories.where(db, "1"):
            if memory.project not in excluded:
                with left_out("memory", memory.id, errors):
                    yield self.memory(memory), ()
        for skill in skills.every(db, forgotten=True):
            if skill.project not in excluded:
                with left_out("skill", skill.id, errors):
                    yield self.skill(skill), ()

    def session(self, stored: sessions.Stored) -> portable.Session:
        db, arrival = self.db, imported.get(self.db, stored.number)
        last_at, facts = db.row("SELECT last_at, facts FROM digests WHERE session = ?", stored.number)
        facts = json.loads(facts)
        erased = db.rows("SELECT key FROM erased_events WHERE session = ?", stored.number)
        return portable.Session(
            agent=stored.agent,
            id=stored.id,
            owner=arrival.owner if arrival else None,
            machine=arrival.machine if arrival else self.machine,
            place=self._place(stored.cwd),
            chat=stored.chat,
            title=facts.get("title"),
            named=facts.get("named"),
            branch=stored.branch,
            started=stored.started,
            ended=stored.ended,
            last_at=last_at,
            headless=bool(stored.headless),
            subagent=bool(stored.subagent),
            dismissed=loops.filed(db, stored)[0] == "dismissed",
            continues=stored.continues,
            inherited=stored.inherited,
            forked=stored.forked,
            erased=[portable.key_text(key) for (key,) in erased],
        )

    def events(self, stored: sessions.Stored) -> Iterator[portable.Event]:
        sql = f"SELECT key, {events.COLUMNS} FROM events WHERE {events.OF_SESSION} ORDER BY id"
        for key, at, kind, time, text, data in self.db.run(sql, *events.bounds(stored.number)):
            known = _data(data) if data else None
            yield portable.Event(
                at=at, key=portable.key_text(key), kind=kind, time=time, text=text, data=known
            )

    def memory(self, row: memories.Row) -> portable.Memory:
        names = list(portable.Change.model_fields)
        sql = f"SELECT {', '.join(names)} FROM memory_changes WHERE memory = ? ORDER BY time, rowid"
        # A repair may have saved a memory and not its history.
        changes = self.db.rows(sql, row.id) or [(row.id, row.stated, "added", row.text, "", None)]
        return portable.Memory.model_validate(
            {
                **asdict(row),
                "owner": author(self.db, "memory", row.id),
                "place": self._place(row.project),
                "source": _source(row),
                "history": [dict(zip(names, change, strict=True)) for change in changes],
            }
        )

    def skill(self, row: skills.Row) -> portable.Skill:
        versions = [
            {**asdict(version), "source": _source(version), "approved": version.number <= row.approved}
            for version in skills.versions(self.db, row)
        ]
        added = {"owner": author(self.db, "skill", row.id), "place": self._place(row.project)}
        return portable.Skill.model_validate({**asdict(row), **added, "versions": versions})


def _data(text: str) -> portable.Data:
    """Without any value that no record may hold, such as an exit status beyond 64 bits."""
    try:
        return portable.Data.model_validate_json(text)
    except ValidationError as error:
        odd = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
        return portable.Data.model_validate({k: v for k, v in json.loads(text).items() if k not in odd})


def _source(row: memories.Row | skills.Version) -> Source | None:
    return Source(agent=row.agent, session=row.session, at=row.at) if row.agent and row.session else None
