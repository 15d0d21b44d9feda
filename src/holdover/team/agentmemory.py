"""Reading agentmemory's export: its sessions and memories as portable records."""

import json
import ntpath
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Annotated, Any, BinaryIO, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from holdover.agents.claude_code import tools
from holdover.agents.values import absolute, mapping, string, text_of, unix_time
from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.keep.records import MAX_TEXT
from holdover.redact import redact
from holdover.store import folders, recorded
from holdover.store.database import Database
from holdover.team import places, portable
from holdover.team.json_stream import JsonStream
from holdover.team.merging import derived_id
from holdover.team.portable import BadRecord, Bundle, Place

_KINDS = {"preference": "preference", "pattern": "lesson", "bug": "lesson", "workflow": "lesson"}
_Found = tuple[str, str, dict[str, Any]]  # an event's kind, text and data
_Placed = tuple[str, float, _Found]  # its name and its time before those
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
    """The file, checked record by record into a scratch database, which is no part of the store.

    It is one JSON value, in which a session, its observations and its summary stand far apart.
    """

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


def read(file: BinaryIO, db: Database, config: Config) -> Iterator[Bundle]:
    """The whole file is checked before the first record comes."""
    with closing(Export()) as export:
        try:
            export.load(file)
            deque(_bundles(export, db, config), maxlen=0)
        except (ValueError, RecursionError) as error:
            cause = portable.cause(error) if isinstance(error, ValidationError) else error
            raise BadRecord(
                f"it is neither Holdover's export nor a whole one of agentmemory's ({cause})"
            ) from None
        except sqlite3.OperationalError as error:
            raise HoldoverError(f"cannot sort the export in the temporary folder: {error}") from error
        yield from _bundles(export, db, config)


def _bundles(export: Export, db: Database, config: Config) -> Iterator[Bundle]:
    # agentmemory knows a project by the name of its folder.
    known = {ntpath.basename(f.root or f.path): f.root or f.path for f in folders.every(db)}
    ran: dict[str, str] = {}
    for session in export.records(Session):
        if session.cwd:
            ran[session.project] = min(session.cwd, ran.get(session.project, session.cwd), key=len)
        yield _session(export, session)
    known |= ran
    for memory in export.records(Memory):
        if memory.content.strip() and not memory.deleted:
            path = known.get(memory.project) if memory.project else None
            yield _memory(memory, places.describe(db, config, path)), ()


def _session(export: Export, session: Session) -> Bundle:
    """Its observations are gone through twice, since the record that counts the events precedes them."""
    summary = session.summary
    if not isinstance(summary, Summary):
        summary = next(export.records(Summary, session.id), None)
    ended, kinds = session.startedAt, []
    for _, time, (kind, _, _) in _observed(export, session):
        ended = max(ended, time)
        kinds.append(kind)
    first: list[_Placed] = []
    last: list[_Placed] = []
    if session.firstPrompt and "prompt" not in kinds:
        first.append(("first prompt", session.startedAt, ("prompt", session.firstPrompt, {})))
    if summary and summary.narrative:
        text = "\n".join([summary.narrative, *(f"- {decision}" for decision in summary.keyDecisions)])
        last.append(("summary", ended, ("reply", text, {"final": True})))
    elif (first or kinds) and session.status == "completed" and kinds[-1:] != ["reply"]:
        last.append(("end", ended, ("reply", recorded.UNSEEN_REPLY, {"final": True})))
    head = portable.Session(
        agent=recorded.ANY_AGENT,
        id=session.id,
        place=Place(path=session.cwd) if session.cwd else None,
        title=_text(summary.title) if summary else None,
        started=session.startedAt,
        ended=ended,
        last_at=len(first) + len(kinds) + len(last),
    )
    found = enumerate(chain(first, _observed(export, session), last), 1)
    return head, (_event(session, at, *placed) for at, placed in found)


def _observed(export: Export, session: Session) -> Iterator[_Placed]:
    for seen in export.records(Observation, session.id):
        for place, found in enumerate(_events(seen, session.cwd or None)):
            yield f"{seen.id} {place}", seen.timestamp, found


def _event(session: Session, at: int, name: str, time: float, found: _Found) -> portable.Event:
    kind, text, data = found
    data = {key: _text(value) if isinstance(value, str) else value for key, value in data.items()}
    key = derived_id(session.id, name)[:16]
    return portable.Event.model_validate(
        {"at": at, "key": key, "time": time, "kind": kind, "text": _text(text), "data": data}
    )


def _text(text: str) -> str:
    """agentmemory cuts texts anywhere, even between the halves of a character."""
    return text.encode(errors="replace").decode()


def _events(seen: Observation, cwd: str | None) -> Iterator[_Found]:
    arguments, output = mapping(seen.toolInput), seen.toolOutput
    if not seen.hookType:  # without a model, the narrative is the tool's input and output, cut short
        given, _, output = seen.narrative.partition(" | ")
        arguments = mapping(given)
    streams = "\n".join(string(mapping(output).get(name)) for name in ("stdout", "stderr")).strip()
    output = streams or text_of(output)
    failed = seen.type == "error" or seen.hookType == "post_tool_failure"
    # Its hooks name tools as Claude Code does, so that reader knows what a call did.
    call = next(tools.call({"name": seen.toolName, "input": arguments}, "", 0, cwd, {}), None)
    edited = call.text if call and call.kind == "edit" else ""
    read = call.data.get("read") if call else ""
    paths = seen.files or list(filter(None, [string(arguments.get("file_path")) or edited]))
    if seen.userPrompt:
        yield "prompt", seen.userPrompt, {}
    elif seen.type == "conversation":
        is_reply = mapping(seen.origin).get("channel") == "agent"
        yield "reply" if is_reply else "prompt", seen.narrative or seen.title, {}
    elif command := string(arguments.get("command")):
        yield "command", command, {"exit": int(failed), "output": output}
    elif paths and (edited or seen.type in ("file_write", "file_edit")):
        yield from (("edit", absolute(path, cwd), {"ok": not failed}) for path in paths)
    elif read or seen.type == "file_read":  # what was read is not kept
        yield from (("tool", f"Read {path}", {"read": absolute(path, cwd)}) for path in paths)
    elif text := " ".join(filter(None, (seen.title or seen.toolName, seen.narrative))):
        yield "tool", text, {"failed": failed}


def _memory(memory: Memory, place: Place | None) -> portable.Memory:
    """One whose project cannot be found is only proposed, since it would apply everywhere."""
    key, text = derived_id("agentmemory", memory.id), redact(_text(memory.content)).strip()
    text = text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"
    homeless = memory.project and not place
    source = [portable.Source(agent=recorded.ANY_AGENT, session=session) for session in memory.sessionIds[:1]]
    added = portable.Change(id=derived_id(key, text), time=memory.createdAt, action="added", text=text)
    return portable.Memory(
        id=key,
        text=text,
        kind=_KINDS.get(memory.type, "fact"),
        state="superseded" if not memory.isLatest else "proposed" if homeless else "active",
        place=place,
        stated=memory.createdAt,
        source=next(iter(source), None),
        history=[added],
    )
