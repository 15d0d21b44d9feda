"""agentmemory's export as portable records. It is one JSON value, so it is read whole."""

import json
import ntpath
from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO

from pydantic import BaseModel, BeforeValidator, ValidationError

from holdover.agents.values import absolute, mapping, string, text_of, unix_time
from holdover.keep.records import MAX_TEXT
from holdover.redact import redact
from holdover.store import folders, recorded
from holdover.store.database import Database
from holdover.team import places, portable
from holdover.team.merging import derived_id
from holdover.team.portable import BadRecord, Bundle, Place

LARGEST = 256 * 2**20
UNSEEN_REPLY = "(The turn ended. Its reply was not recorded.)"
_KINDS = {"preference": "preference", "pattern": "lesson", "bug": "lesson", "workflow": "lesson"}
_Time = Annotated[float, BeforeValidator(lambda value: unix_time(value) or None)]
_Found = tuple[str, str, dict[str, Any]]  # an event's kind, text and data


class Summary(BaseModel):
    sessionId: str = ""
    title: str = ""
    narrative: str = ""
    keyDecisions: list[str] = []


class Session(BaseModel):
    id: str
    project: str = ""
    cwd: str = ""
    startedAt: _Time
    status: str = ""
    firstPrompt: str | None = None
    summary: Summary | str | None = None


class Observation(BaseModel):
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


class Memory(BaseModel):
    """A memory or a lesson."""

    id: str
    content: str
    type: str = "pattern"
    createdAt: _Time
    project: str | None = None
    sessionIds: list[str] = []
    isLatest: bool = True
    deleted: bool = False


class Export(BaseModel):
    version: str
    sessions: list[Session]
    observations: dict[str, list[Observation]] = {}
    memories: list[Memory] = []
    lessons: list[Memory] = []
    summaries: list[Summary] = []


def read(file: BinaryIO, db: Database) -> list[Bundle]:
    if file.seek(0, 2) > LARGEST:
        raise BadRecord("it is not Holdover's export, and one of agentmemory's may have at most 256 MiB")
    file.seek(0)
    try:
        export = Export.model_validate(json.load(file))
        summaries = {summary.sessionId: summary for summary in export.summaries}
        # agentmemory knows a project by the name of its folder.
        named = {ntpath.basename(f.root or f.path): f.root or f.path for f in folders.every(db)}
        ran = sorted((s for s in export.sessions if s.cwd), key=lambda s: len(s.cwd), reverse=True)
        named |= {session.project: session.cwd for session in ran}
        return [
            *(_session(s, export.observations.get(s.id, []), summaries.get(s.id)) for s in export.sessions),
            *(
                (
                    _memory(
                        memory,
                        places.describe(db, named.get(memory.project or "")) if memory.project else None,
                    ),
                    (),
                )
                for memory in export.memories + export.lessons
                if memory.content.strip() and not memory.deleted
            ),
        ]
    except (ValueError, RecursionError) as error:
        cause = portable.cause(error) if isinstance(error, ValidationError) else f"not JSON: {error}"
        raise BadRecord(
            f"it is neither Holdover's export nor a whole one of agentmemory's ({cause})"
        ) from None


def _session(session: Session, observations: list[Observation], summary: Summary | None) -> Bundle:
    summary = session.summary if isinstance(session.summary, Summary) else summary
    found = [
        (f"{seen.id} {place}", seen.timestamp, event)
        for seen in sorted(observations, key=lambda seen: seen.timestamp)
        for place, event in enumerate(_events(seen, session.cwd or None))
    ]
    if session.firstPrompt and all(event[0] != "prompt" for _, _, event in found):
        found.insert(0, ("first prompt", session.startedAt, ("prompt", session.firstPrompt, {})))
    ended = max([session.startedAt, *(time for _, time, _ in found)])
    if summary and summary.narrative:
        text = "\n".join([summary.narrative, *(f"- {decision}" for decision in summary.keyDecisions)])
        found.append(("summary", ended, ("reply", text, {"final": True})))
    elif found and session.status == "completed" and found[-1][2][0] != "reply":
        found.append(("end", ended, ("reply", UNSEEN_REPLY, {"final": True})))
    events = [
        portable.Event.model_validate(
            {"at": at, "key": derived_id(session.id, key)[:16], "time": time, "kind": kind}
            | {"text": _text(text), "data": json.loads(_text(json.dumps(data, ensure_ascii=False)))}
        )
        for at, (key, time, (kind, text, data)) in enumerate(found, 1)
    ]
    head = portable.Session(
        agent=recorded.ANY_AGENT,
        id=session.id,
        place=Place(path=session.cwd) if session.cwd else None,
        title=_text(summary.title) if summary else None,
        started=session.startedAt,
        ended=ended,
        last_at=len(events),
    )
    return head, events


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
    written = seen.type in ("file_write", "file_edit") or seen.toolName in ("Write", "Edit", "MultiEdit")
    paths = seen.files or list(filter(None, [string(arguments.get("file_path"))]))
    if seen.userPrompt:
        yield "prompt", seen.userPrompt, {}
    elif seen.type == "conversation":
        is_reply = mapping(seen.origin).get("channel") == "agent"
        yield "reply" if is_reply else "prompt", seen.narrative or seen.title, {}
    elif command := string(arguments.get("command")):
        yield "command", command, {"exit": int(failed), "output": output}
    elif written and paths:
        yield from (("edit", absolute(path, cwd), {"ok": not failed}) for path in paths)
    elif seen.type == "file_read" or seen.toolName == "Read":  # what was read is not kept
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
