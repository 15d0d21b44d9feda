"""Claude Code's tool calls and their results as events."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from holdover.agents.tool_table import (
    Artifact,
    Call,
    Command,
    Delegate,
    Edit,
    Plan,
    Questions,
    Read,
    Todos,
    ToolTable,
)
from holdover.agents.values import between, mapping, remember, string, text_of
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_REJECTED = "The user doesn't want to"
_USER_SAID = pattern(
    r"(?s)(?:the user said|following reason for the rejection):\s*(.+?)(?:\n\nNote: The user|\Z)"
)
_EXIT = pattern(r"(?:Error: )?Exit code (-?\d{1,9})\n?")
_NOTIFIED_EXIT = pattern(r"exit code:? (-?\d{1,9})")
_BACKGROUND = pattern(r"Command (?:running in|was .{0,40}) ?background.{0,20}? ID: (\w+)")
_TASK_NUMBER = pattern(r"Task #(\w+)")
_ANSWER = pattern(r'"="(.{0,2000}?)"[,.]')
_SHUTDOWN_CODES = (129, 130, 137, 143)


def _create_task(call: Call) -> list[Event]:
    return [call.event("plan", call.text("subject"), task=None)]  # its result gives the number


def _update_task(call: Call) -> list[Event]:
    task = str(call.arguments.get("taskId"))
    return [call.event("plan", call.text("subject"), task=task, status=call.text("status"))]


TOOLS = ToolTable(
    {
        ("Bash", "bash", "PowerShell"): Command("command"),
        ("Edit", "MultiEdit", "Write", "NotebookEdit"): Edit("file_path", "notebook_path"),
        "Read": Read("file_path", "notebook_path"),
        "AskUserQuestion": Questions("questions"),
        "ExitPlanMode": Plan("plan"),
        "TodoWrite": Todos("todos", text="content"),
        "TaskCreate": _create_task,
        "TaskUpdate": _update_task,
        ("Task", "Agent"): Delegate("description"),
        "*screenshot*": Artifact("filename", "filePath", "path"),
    }
)


def call(block: Row, key: str, time: float, cwd: str | None, calls: Row) -> Iterator[Event]:
    """A call's events. `calls` remembers what its result will amend."""
    name, arguments = string(block.get("name")), mapping(block.get("input"))
    events = TOOLS.events(Call(name, arguments, key, time, cwd))
    if name in ("KillShell", "KillBash", "TaskStop"):
        stopped = arguments.get("shell_id") or arguments.get("task_id")
        if job := calls.pop(f"job {stopped}", None):
            yield Event("command", job, time, data={"background": False, "stopped": True}, amends=True)
    call_id = string(block.get("id"))
    # A list, because publishers' scrubbing can leave several calls with one id.
    remember(calls, call_id, [*calls.get(call_id, ())[-20:], [name, key, len(events)]])
    yield from events


def result(block: Row, row: Row, row_key: str, time: float, calls: Row) -> Iterator[Event]:
    call_id = string(block.get("tool_use_id"))
    waiting = calls.get(call_id)
    if not waiting:
        return
    name, key, count = waiting.pop(0)
    if not waiting:
        del calls[call_id]
    text, failed = text_of(block.get("content")), bool(block.get("is_error"))
    details = row["toolUseResult"] if isinstance(row.get("toolUseResult"), dict) else {}
    rejected = failed and (text.startswith(_REJECTED) or row.get("toolDenialKind") == "user-rejected")
    if text.startswith(("[Tool call interrupted", "[Request interrupted")):
        return  # filled in later for a call that never finished
    tool = TOOLS.get(name)
    if isinstance(tool, Command):
        data = {"declined": True} if rejected else _command_result(text, failed, details, row)
        if job := data.pop("job", None):
            remember(calls, f"job {job}", key)
        yield Event("command", key, time, data=data, amends=True)
    elif isinstance(tool, Edit):
        yield Event("edit", key, time, data={"ok": not failed, "sums": _sums(details)}, amends=True)
    elif isinstance(tool, Questions):
        answers = list(mapping(details.get("answers")).values()) or _ANSWER.findall(text)
        for n in range(count):
            data = {"declined": True} if failed else {"answer": str(answers[n]) if n < len(answers) else ""}
            yield Event("question", f"{key}:{n}", time, data=data, amends=True)
    elif isinstance(tool, Plan):
        status = "rejected" if failed else "approved"
        yield Event("plan", key, time, string(details.get("plan")), {"status": status}, amends=True)
    elif name == "TaskCreate":
        number = _TASK_NUMBER.search(text)
        if task := mapping(details.get("task")).get("id") or (number and number[1]):
            yield Event("plan", key, time, data={"task": str(task), "status": "pending"}, amends=True)
    elif failed and not rejected and name not in ("TodoWrite", "TaskUpdate"):
        yield Event("tool", key, time, data={"failed": True, "output": text}, amends=True)
    elif isinstance(tool, Delegate) and not rejected and details.get("status") != "async_launched":
        yield Event("tool", key, time, data={"output": text}, amends=True)
    if rejected and not row.get("isSidechain") and (said := _USER_SAID.search(text)):
        yield Event("prompt", row_key, time, said[1].strip(), {"mid_turn": True, "objects": True})


def _sums(details: Row) -> list[int] | None:
    """Checksums of an edited file before and after, which show when a later edit has undone this one."""
    before, old, new = (details.get(name) for name in ("originalFile", "oldString", "newString"))
    if not (isinstance(before, str) and isinstance(old, str) and isinstance(new, str)):
        return None
    after = before.replace(old, new, -1 if details.get("replaceAll") else 1)
    if after == before:
        return None
    return [zlib.crc32(text.encode(errors="replace")) for text in (before, after)]


def _command_result(text: str, failed: bool, details: Row, row: Row) -> Row:
    if not failed:
        started = _BACKGROUND.match(text) if text.startswith("Command ") else None
        if job := details.get("backgroundTaskId") or (started and started[1]):
            return {"background": True, "job": job}
        if details.get("interrupted"):
            return {"output": text}
        # A search that finds nothing exits 1, which the tool reports as success with this note.
        return {"exit": 1 if details.get("returnCodeInterpretation") else 0, "output": text}
    if code := _EXIT.match(text):
        output, status = text[code.end() :], int(code[1])
        cut_short = row.get("toolCallEnded") or any(
            note in output[:200] or note in output[-400:]
            for note in ("interrupted by user", "shut", "aborted")
        )
        if status in _SHUTDOWN_CODES and cut_short:
            return {"output": output}
        return {"exit": status, "output": output}
    refused = row.get("toolDenialKind") or text.startswith(("<tool_use_error>", "Permission ", "PreToolUse:"))
    if refused or "requires approval" in text[:200] or "requested permissions" in text[:200]:
        return {"declined": True, "output": text}
    return {"exit": 1, "output": text}  # older releases do not print the status


def notification(text: str, key: str, time: float, calls: Row) -> Iterator[Event]:
    """The end of a command or a subagent that ran in the background."""
    if ended := job_ended(text, time, calls):
        yield from ended
    elif report := between(text, "result"):
        yield Event("tool", key, time, between(text, "summary"), {"output": report, "aside": True})


def job_ended(notice: str, time: float, calls: Row) -> list[Event]:
    """The end of the background command that a notice is about, if it is about one."""
    job = calls.pop(f"job {between(notice, 'task-id')}", None)
    if not job:
        return []
    data: Row = {"background": False}
    if code := _NOTIFIED_EXIT.search(between(notice, "summary")):
        data["exit"] = int(code[1])
    return [Event("command", job, time, data=data, amends=True)]
