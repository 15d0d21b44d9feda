"""The store's rows as portable records."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache, partial

from pydantic import ValidationError

from holdover.config import Config
from holdover.store import imported, loops, memories, sessions, sharing, skills
from holdover.store.database import Database
from holdover.store.sharing import author
from holdover.store.viewer import Viewer
from holdover.team import marks, noted, places, portable
from holdover.team.portable import Bundle, Source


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
        db, viewer = self.db, Viewer.of_every_chat(self.db, self.config)
        for agent, session in sharing.forgotten_sessions(db):
            with left_out("forgotten session", session, errors):
                yield portable.Forgotten(agent=agent, id=session), ()
        for stored in sessions.every(db, viewer):
            with left_out("session", stored.id, errors):
                yield self.session(stored), self.events(stored)
        for memory in sharing.every_memory(db):
            if viewer.sees_folder(memory.project):
                with left_out("memory", memory.id, errors):
                    yield self.memory(memory), ()
        for skill in skills.every(db, forgotten=True):
            if viewer.sees_folder(skill.project):
                with left_out("skill", skill.id, errors):
                    yield self.skill(skill), ()

    def session(self, stored: sessions.Stored) -> portable.Session:
        db, arrival = self.db, imported.get(self.db, stored.number)
        facts = sharing.facts(db, stored.number)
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
            last_at=memories.last_event(db, stored),
            headless=bool(stored.headless),
            subagent=bool(stored.subagent),
            dismissed=loops.filed(db, stored)[0] == "dismissed",
            continues=stored.continues,
            inherited=stored.inherited,
            forked=stored.forked,
            erased=[portable.key_text(key) for key in sharing.erased_keys(db, stored.number)],
            thread_marks=marks.of_session(db, stored),
            notes=noted.of_session(db, stored),
        )

    def events(self, stored: sessions.Stored) -> Iterator[portable.Event]:
        for key, at, kind, time, text, data in sharing.stored_events(self.db, stored.number):
            known = _data(data) if data else None
            yield portable.Event(
                at=at, key=portable.key_text(key), kind=kind, time=time, text=text, data=known
            )

    def memory(self, row: memories.Row) -> portable.Memory:
        history = sharing.memory_history(self.db, row.id)
        if not history:  # a repair may have saved a memory and not its history
            history = [sharing.MemoryChange(row.id, row.stated, "added", row.text, "", None)]
        return portable.Memory.model_validate(
            {
                **asdict(row),
                "owner": author(self.db, "memory", row.id),
                "place": self._place(row.project),
                "source": _source(row),
                "history": [asdict(change) for change in history],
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
