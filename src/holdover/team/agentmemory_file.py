"""agentmemory's export, checked record by record into a scratch database.

It is one JSON value, in which a session, its observations and its summary stand far apart.
"""

import json
import sqlite3
from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from holdover.agents.values import unix_time
from holdover.team import portable
from holdover.team.json_stream import JsonStream

_Time = Annotated[float, BeforeValidator(lambda value: unix_time(value) or None)]
M = TypeVar("M", bound=BaseModel)


class Model(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, value: Any) -> Any:
        return {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else value


class Summary(Model):
    sessionId: str = ""
    title: str = ""
    narrative: str = ""
    keyDecisions: list[str] = []


class Session(Model):
    id: str
    project: str = ""
    cwd: str = ""
    startedAt: _Time
    status: str = ""
    firstPrompt: str | None = None
    summary: Summary | str | None = None


class Observation(Model):
    """One that was still waiting to be compressed has a `hookType`, and the hook's own fields."""

    id: str
    timestamp: _Time
    type: str = ""
    title: str = ""
    narrative: str = ""
    files: list[str] = []
    origin: Any = None
    hookType: str = ""
    toolName: str | None = None
    toolInput: Any = None
    toolOutput: Any = None
    userPrompt: str | None = None


class Memory(Model):
    """A memory or a lesson."""

    id: str
    content: str
    type: str = "pattern"
    createdAt: _Time
    project: str | None = None
    sessionIds: list[str] = []
    isLatest: bool = True
    deleted: bool = False


_LISTS: dict[str, type[BaseModel]] = {
    "sessions": Session,
    "summaries": Summary,
    "memories": Memory,
    "lessons": Memory,
}


class Export:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a file without a name, which ends with the connection
        self._db.execute("CREATE TABLE records (model, session, time, body)")
        self._db.execute("CREATE INDEX records_in_order ON records (model, session, time)")

    def close(self) -> None:
        self._db.close()

    def load(self, file: BinaryIO) -> None:
        """A fault in the file is a `ValueError`."""
        stream, seen = JsonStream(file), set()
        for name in stream.names():
            seen.add(name)
            if name in _LISTS:
                self._add(stream, _LISTS[name], name)
            elif name == "observations":
                for session in stream.names():
                    self._add(stream, Observation, f"{name}.{session[:80]}", session)
            else:
                stream.skip()
        stream.end()
        if "oversized" in seen and "sessions" not in seen:
            raise ValueError(
                "it is agentmemory's refusal to send so much; ask for pages, with maxSessions and offset"
            )
        if not seen >= {"version", "sessions"}:
            raise ValueError("it lacks `version` or `sessions`")

    def records(self, model: type[M], session: str = "") -> Iterator[M]:
        """Summaries and observations are those of `session`, and the latter in the order of their times."""
        sql = "SELECT body FROM records WHERE model = ? AND session = ? ORDER BY time, rowid"
        for (body,) in self._db.execute(sql, (model.__name__, json.dumps(session))):
            yield model.model_validate(json.loads(body))

    def _add(self, stream: JsonStream, model: type[BaseModel], where: str, session: str = "") -> None:
        for index in stream.elements():
            value = stream.value()
            try:
                record = model.model_validate(value)
            except ValidationError as error:
                raise ValueError(portable.cause(error, where, index)) from None
            # As JSON, even half of a character can be stored.
            owner = json.dumps(getattr(record, "sessionId", session))
            row = (model.__name__, owner, getattr(record, "timestamp", 0), json.dumps(value))
            self._db.execute("INSERT INTO records VALUES (?, ?, ?, ?)", row)
