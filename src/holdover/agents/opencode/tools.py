"""OpenCode's tool parts as events. A part holds both the call and its result."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from holdover.agents.values import (
    absolute,
    between,
    call_text,
    integer,
    mapping,
    patch_edits,
    question_events,
    question_options,
    string,
    todo_items,
    unix_time,
    working_folder,
)
from holdover.model import Event

Row = dict[str, Any]

_REFUSED = ("The user rejected permission", "The user has specified a rule")
_FEEDBACK = "with the following feedback:"
_ABORTED = ("Tool execution aborted", "Tool execution interrupted")


def events(part: Row, key: str, time: float, cwd: str | None, *, by_user: bool) -> Iterator[Event]:
    state = mapping(part.get("state"))
    times = mapping(state.get("time"))
    started = unix_time(times.get("start")) or time
    ended = unix_time(times.get("end")) or started
    error = string(state.get("error")) if state.get("status") == "error" else ""
    finished = state.get("status") in ("completed", "error") and not error.startswith(_ABORTED)
    for number, (event, result) in enumerate(_call(string(part.get("tool")), state, cwd, error)):
        event.key, event.time = f"{key}:{number}", started
        if by_user:
            event.data["user"] = True
        yield event
        if finished:
            yield Event(event.kind, event.key, ended, data=result, amends=True)
    if error.startswith(_REFUSED) and (said := error.partition(_FEEDBACK)[2].strip()):
        yield Event("prompt", f"{key}:said", ended, said, {"mid_turn": True, "objects": True})


def _call(name: str, state: Row, cwd: str | None, error: str) -> Iterator[tuple[Event, Row]]:
    """A call's events, still without key and time, each with what the result adds to it."""
    arguments, details = mapping(state.get("input")), mapping(state.get("metadata"))
    output, failed = string(state.get("output")), state.get("status") == "error"
    path = string(arguments.get("filePath") or arguments.get("path"))
    if name in ("bash", "shell"):
        data = {"cwd": working_folder(arguments.get("workdir"), cwd)}
        result = {"declined": True, "output": error} if failed else _command_result(output, details)
        yield Event("command", "", 0, string(arguments.get("command")), data), result
    elif name in ("edit", "write", "multiedit") and path:
        yield Event("edit", "", 0, absolute(path, cwd)), {"ok": not failed}
    elif name in ("apply_patch", "patch"):
        for file, removed in patch_edits(string(arguments.get("patchText")), cwd):
            yield Event("edit", "", 0, file, {"removed": removed}), {"ok": not failed}
    elif name == "todowrite" and not failed and isinstance(arguments.get("todos"), list):
        yield Event("plan", "", 0, data={"items": todo_items(arguments["todos"], "content")}), {}
    elif name == "question":
        answers = details["answers"] if isinstance(details.get("answers"), list) else []
        for n, question in enumerate(question_events(arguments, "", 0)):
            answer = ", ".join(question_options(answers[n])) if n < len(answers) else ""
            yield question, {"declined": True} if failed else {"answer": answer}
    else:
        event = Event("tool", "", 0, call_text(name, arguments))
        result = {"failed": True, "output": error} if failed and not error.startswith(_REFUSED) else {}
        if name == "read" and path:
            event.data["read"] = absolute(path, cwd)
        elif name in ("task", "subagent"):
            event.data["delegates"] = string(arguments.get("description"))
            result = result or {"output": between(output, "task_result") or output}
        yield event, result


def _command_result(output: str, details: Row) -> Row:
    """A command that failed is "completed" too, and so is one that was cut short, but with no status."""
    status = integer(details.get("exit"))
    timed_out = status is None and "exceeding timeout" in output[-500:]
    return {"exit": status, "output": output, "stopped": timed_out}
