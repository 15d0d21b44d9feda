"""OpenCode's tool parts as events. A part holds both the call and its result."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from holdover.agents.tool_table import (
    Call,
    Command,
    Delegate,
    Edit,
    Patch,
    Questions,
    Read,
    Todos,
    ToolTable,
    labels,
)
from holdover.agents.values import (
    between,
    integer,
    mapping,
    string,
    unix_time,
)
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_REFUSED = ("The user rejected permission", "The user has specified a rule")
_FEEDBACK = "with the following feedback:"
_ABORTED = ("Tool execution aborted", "Tool execution interrupted")
_CALL_IN_CODE = pattern(r"\btools\.(\w+)\.(\w+)\(")

TOOLS = ToolTable(
    {
        ("bash", "shell"): Command("command", folder=("workdir",)),
        ("edit", "write", "multiedit"): Edit("filePath", "path"),
        ("apply_patch", "patch"): Patch("patchText"),
        "read": Read("filePath", "path"),
        "question": Questions("questions"),
        "todowrite": Todos("todos", text="content"),
        ("task", "subagent"): Delegate("description"),
    }
)


def events(part: Row, key: str, time: float, cwd: str | None, *, by_user: bool) -> Iterator[Event]:
    state = mapping(part.get("state"))
    times = mapping(state.get("time"))
    started = unix_time(times.get("start")) or time
    ended = unix_time(times.get("end")) or started
    error = string(state.get("error")) if state.get("status") == "error" else ""
    finished = state.get("status") in ("completed", "error") and not error.startswith(_ABORTED)
    call = Call(string(part.get("tool")), mapping(state.get("input")), key, started, cwd)
    if call.name == "execute" and (inner := _CALL_IN_CODE.search(string(call.arguments.get("code")))):
        call = replace(call, name=f"{inner[1]}_{inner[2]}")  # 2.x calls a server's tools from a script
    found = TOOLS.events(call)
    if call.name == "todowrite" and (
        state.get("status") == "error" or not isinstance(call.arguments.get("todos"), list)
    ):
        found = [call.plain()]  # the list stays as it was
    for number, event in enumerate(found):
        event.key = f"{key}:{number}"
        if by_user:
            event.data["user"] = True
        yield event
        if finished:
            yield Event(event.kind, event.key, ended, data=_outcome(event, number, state, error), amends=True)
    if error.startswith(_REFUSED) and (said := error.partition(_FEEDBACK)[2].strip()):
        yield Event("prompt", f"{key}:said", ended, said, {"mid_turn": True, "objects": True})


def _outcome(event: Event, number: int, state: Row, error: str) -> Row:
    """What the result adds to the call's event with this number."""
    details, output = mapping(state.get("metadata")), string(state.get("output"))
    failed = state.get("status") == "error"
    if event.kind == "command":
        return {"declined": True, "output": error} if failed else _command_result(output, details)
    if event.kind == "edit":
        return {"ok": not failed}
    if event.kind == "question":
        answers = details["answers"] if isinstance(details.get("answers"), list) else []
        answer = ", ".join(labels(answers[number])) if number < len(answers) else ""
        return {"declined": True} if failed else {"answer": answer}
    if failed and not error.startswith(_REFUSED):
        return {"failed": True, "output": error}
    if "delegates" in event.data:
        return {"output": between(output, "task_result") or output}
    return {}


def _command_result(output: str, details: Row) -> Row:
    """A command that failed is "completed" too, and so is one that was cut short, but with no status."""
    status = integer(details.get("exit"))
    timed_out = status is None and "exceeding timeout" in output[-500:]
    return {"exit": status, "output": output, "stopped": timed_out}
