"""agentmemory's sessions and memories as portable records."""

import ntpath
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Any, BinaryIO

from pydantic import ValidationError

from holdover.agents.claude_code import tools
from holdover.agents.values import absolute, mapping, string, text_of
from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.keep.records import MAX_TEXT
from holdover.redact import redact
from holdover.store import folders, recorded
from holdover.store.database import Database
from holdover.team import places, portable
from holdover.team.agentmemory_file import Export, Memory, Observation, Session, Summary
from holdover.team.merging import derived_id
from holdover.team.portable import BadRecord, Bundle, Place

_KINDS = {"preference": "preference", "pattern": "lesson", "bug": "lesson", "workflow": "lesson"}
_Found = tuple[str, str, dict[str, Any]]  # an event's kind, text and data
_Placed = tuple[str, float, _Found]  # its name and its time before those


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
