"""What agentmemory's hook scripts send, and the context that they ask for."""

import hashlib
import html
import json
import ntpath
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from holdover.agents.claude_code import tools, typed
from holdover.agents.values import mapping, patch_edits, string, text_of
from holdover.api import Holdover, explained
from holdover.brief import for_agent
from holdover.brief.budget import CHARACTERS_PER_TOKEN as BRIEF_TOKEN
from holdover.brief.budget import DEFAULT_BUDGET
from holdover.compat import memories
from holdover.compat.values import CHARACTERS_PER_TOKEN, Json, bounded, required, tokens
from holdover.compat.view import View
from holdover.errors import UsageError
from holdover.model import Event
from holdover.store import recorded, validation
from holdover.store.recorded import Recording
from holdover.store.sessions import Stored

MOST_ENRICHED = 4000


def _recording(session: str, project: str, cwd: str, time: str | None = None) -> Recording:
    return Recording(
        recorded.ANY_AGENT,
        validation.name("sessionId", session, "#"),
        validation.moment(time),
        validation.folder(required("cwd", cwd)),
        project=required("project", project)[: validation.LONGEST_NAME],
    )


@explained
def start(holdover: Holdover, /, sessionId: str, project: str, cwd: str, title: str | None = None) -> Json:
    """Open a session, or open it again with all that it has. `context` is the brief of the one before."""
    recording = replace(_recording(sessionId, project, cwd), title=title and title[:200])
    recorded.write(holdover.context.db, holdover.config, recording, ())
    view = View(holdover)
    if not (stored := view.find(sessionId)):
        return {"session": None, "context": ""}  # it is excluded or forgotten
    return {"session": view.session(stored), "context": _context(holdover, stored.cwd, project, stored)}


@explained
def observe(
    holdover: Holdover,
    /,
    hookType: str,
    sessionId: str,
    project: str,
    cwd: str,
    timestamp: str,
    data: Any = None,
) -> Json:
    """Record what a hook saw. Only the very same request, sent again, is a duplicate."""
    recording = _recording(sessionId, project, cwd, timestamp)
    key = hashlib.sha256(json.dumps([sessionId, hookType, timestamp, data]).encode()).hexdigest()
    found = list(_events(required("hookType", hookType), mapping(data), key, recording))
    at = recorded.write(holdover.context.db, holdover.config, recording, found)
    if not (stored := View(holdover).find(sessionId)):
        return {"skipped": "its project is excluded, or it was forgotten", "sessionId": sessionId}
    if not found:
        return {"skipped": "it holds nothing that Holdover keeps", "sessionId": sessionId}
    if at is None:
        return {"deduplicated": True, "sessionId": sessionId}
    return {"observationId": f"obs_{stored.number}_{at}"}


def _events(hook: str, data: Json, key: str, recording: Recording) -> Iterator[Event]:
    time = recording.time
    if hook == "prompt_submit":
        if words := typed.words(string(data.get("prompt"))):
            yield Event("prompt", key, time, words)
    elif hook in ("post_tool_use", "post_tool_failure"):
        yield from _tool_events(data, key, time, recording.cwd, failed=hook == "post_tool_failure")
    elif hook == "subagent_stop" and (report := string(data.get("last_message"))):
        yield Event("reply", key, time, report, {"sub": True})
    elif hook == "task_completed" and (subject := string(data.get("task_subject"))):
        yield Event("plan", key, time, subject, {"task": str(data.get("task_id")), "status": "completed"})
    elif hook != "pre_tool_use":  # whose call comes again with its result
        said = " ".join(value for value in data.values() if isinstance(value, str))
        if said.strip():
            yield Event("tool", key, time, f"{hook} {said}", {"aside": True})


def _tool_events(data: Json, key: str, time: float, cwd: str | None, *, failed: bool) -> Iterator[Event]:
    """Hooks name tools as Claude Code does, so its reader makes the events."""
    name, given_input = string(data.get("tool_name")) or "tool", data.get("tool_input")
    # A failure's input is JSON text, which may be cut short.
    arguments = mapping(given_input) or {"command": string(given_input)}
    calls: Json = {}
    called = list(tools.call({"id": key, "name": name, "input": arguments}, key, time, cwd, calls))
    # Other agents edit with a tool whose argument is a patch.
    patch = "\n".join(text for text in map(string, arguments.values()) if text.lstrip().startswith("*** "))
    if [event.kind for event in called] == ["tool"] and (edits := patch_edits(patch, cwd)):
        for path, removed in edits:
            yield Event("edit", f"{key} {path}", time, path, {"ok": not failed, "removed": removed})
        return
    output = data.get("error" if failed else "tool_output")
    details = mapping(output)
    streams = [string(details.get(stream)) for stream in ("stdout", "stderr")]
    text = "\n".join(filter(None, streams)) or text_of(details.get("content", output))
    yield from called
    result = {"tool_use_id": key, "content": text, "is_error": failed}
    yield from tools.result(result, {"toolUseResult": details}, f"{key} said", time, calls)


@explained
def end(holdover: Holdover, /, sessionId: str) -> Json:
    """Note that a turn or the session is over. The next observation opens it again."""
    view = View(holdover)
    with view.db.writing(durably=True):
        stored = view.find(required("sessionId", sessionId))
        if not stored or not recorded.is_open(view.db, stored.number):
            return {"success": True, "ended": False}
        if stored.ending == "cut_off":
            # No hook sends the reply. Without one, the brief would say that the session was cut off.
            reply = validation.event("reply", recorded.UNSEEN_REPLY, stored.ended, {"final": True}, None)
            recorded.write(view.db, holdover.config, Recording(stored.agent, stored.id, reply.time), [reply])
        recorded.close(view.db, stored.number)
    return {"success": True, "ended": True}


@explained
def context(holdover: Holdover, /, sessionId: str, project: str, budget: int = 2000) -> Json:
    """The session's own brief, as before a compaction; or if it is new, that of the one before."""
    view = View(holdover)
    own = view.find(required("sessionId", sessionId))
    folder = own.cwd if own else view.folder_of(required("project", project))
    text = _context(holdover, folder, project, own, bounded("budget", budget, 10**6))
    return {"context": text, "blocks": int(bool(text)), "tokens": tokens(text)}


def _context(
    holdover: Holdover, folder: str | None, project: str, own: Stored | None, budget: int = 2000
) -> str:
    name = [f"{own.agent}:{own.id}"] if own else []
    resumed = own is not None and own.ending != "empty"
    preface = for_agent.HISTORY if resumed else for_agent.CONTINUE
    room = (budget * CHARACTERS_PER_TOKEN - len(_wrapped(project, preface, "\n"))) // BRIEF_TOKEN
    if not folder or room < 1 or holdover.config.section("inject").get("mode") == "off":
        return ""
    session, exclude = (name[0], []) if resumed else (None, name)
    brief = holdover.resume(cwd=folder, session=session, exclude=exclude, budget=min(room, DEFAULT_BUDGET))
    return _wrapped(project, preface, brief.text) if brief.outcome == "found" else ""


def _wrapped(project: str, preface: str, text: str) -> str:
    opening = f'<agentmemory-context project="{html.escape(project[: validation.LONGEST_NAME])}">'
    return f"{opening}\n{for_agent.wrap(preface, text)}\n</agentmemory-context>"


@explained
def enrich(holdover: Holdover, /, sessionId: str, files: list[str], project: str | None = None) -> Json:
    """The memories that name one of these files."""
    names = {name for path in files if (name := ntpath.basename(path))}
    if not names:
        raise UsageError("files must name at least one file")
    view = View(holdover)
    own = view.find(sessionId)
    text = "\n".join(
        f"- {memory['content']}"
        for memory in memories.every(holdover, view, (own and own.cwd) or project or "~")
        if any(name in said for name in names for said in (memory["content"], *memory["files"]))
    )
    most = MOST_ENRICHED - 400  # leaves room for the wrapper
    return {"context": text and for_agent.wrap(for_agent.HISTORY, text[:most]), "truncated": len(text) > most}
