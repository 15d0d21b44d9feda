"""Hermes' tool calls and their results as events."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from holdover.agents.base import Head
from holdover.agents.tool_table import (
    Call,
    Command,
    Delegate,
    Question,
    Read,
    ToolTable,
)
from holdover.agents.values import (
    absolute,
    integer,
    mapping,
    patch_edits,
    remember,
    string,
    texts,
    todo_items,
)
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_NO_ANSWER = ("The user did not provide a response", "[user did not respond within", "[oneshot mode")
_NOT_RUN = ("[Tool execution cancelled", "[Tool execution skipped")
_NOTIFIED_EXIT = pattern(r"exit code (-?\d{1,9})")


def _edit(call: Call) -> list[Event]:
    """Of a patch only the first file, since the result names them all."""
    patched = (file for file, _ in patch_edits(call.text("patch"), call.cwd))
    path = call.path("path") or next(patched, None)
    return [call.event("edit", path) if path else call.plain()]


def _todo(call: Call) -> list[Event]:
    return [call.event("plan")]  # the arguments may be partial; the result has the whole list


# Each makes one event.
TOOLS = ToolTable(
    {
        "terminal": Command("command", folder=("workdir",)),
        ("write_file", "patch"): _edit,
        "read_file": Read("path"),
        "clarify": Question("question", options="choices"),
        "todo": _todo,
        "delegate_task": Delegate("goal"),
    }
)


def parse_result(text: str) -> tuple[Row, str]:
    """A result's JSON object, and the text that Hermes has put after it."""
    try:
        result, end = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return {}, text
    return (result, text[end:]) if isinstance(result, dict) else ({}, text)


class Tools:
    """A call's place is its message's id and its number in that message."""

    def __init__(self, head: Head, state: Row) -> None:
        self.head = head
        self.calls: Row = state.setdefault("calls", {})  # by id: its sort and place
        self.jobs: Row = state.setdefault("jobs", {})  # background commands' places

    def _key(self, place: list[int]) -> str:
        return f"{self.head.id}:{place[0]}:{place[1]}"

    def call(self, call: Row, place: list[int], time: float) -> Event:
        function = mapping(call.get("function")) or call
        name, arguments = string(function.get("name")), mapping(function.get("arguments"))
        [event] = TOOLS.events(Call(name, arguments, self._key(place), time, self.head.cwd))
        sort: str = event.kind
        if name in ("process", "delegate_task"):
            sort = name
        elif "holdover" in name:
            sort = "own"
        # Some providers give every call the same id. Then results come in the order of their calls.
        waiting = [each for each in self.calls.get(str(call.get("id")), ()) if each[1][0] == place[0]]
        remember(self.calls, str(call.get("id")), [*waiting, [sort, place]])
        return event

    def result(self, call_id: str, text: str, time: float) -> Iterator[Event]:
        if not (waiting := self.calls.get(call_id)):
            return
        sort, place = waiting.pop(0)
        if not waiting:
            del self.calls[call_id]
        key, result = self._key(place), parse_result(text)[0]
        failed = bool(result.get("error")) or result.get("success") is False or text.startswith("Error")
        if sort == "command":
            yield Event("command", key, time, data=self._command(result, text, place), amends=True)
        elif sort == "own":  # the MCP server tells its caller by the call that has no result yet
            yield Event("tool", key, time, data={"answered": True}, amends=True)
        elif text.startswith(_NOT_RUN):
            return
        elif sort == "edit":
            yield from self._edits({} if failed else result, key, time)
        elif sort == "question":
            answer = ", ".join(texts(result.get("user_response")))
            data: Row = {"answer": answer} if answer and not answer.startswith(_NO_ANSWER) else {}
            yield Event("question", key, time, data=data, amends=True)
        elif sort == "plan":
            if isinstance(result.get("todos"), list):
                data = {"items": todo_items(result["todos"], "content")}
                yield Event("plan", key, time, data=data, amends=True)
        elif failed:
            output = string(result.get("error")) or text
            yield Event("tool", key, time, data={"failed": True, "output": output}, amends=True)
        elif sort == "delegate_task":
            reports = (mapping(each).get("summary") for each in result.get("results") or ())
            yield Event("tool", key, time, data={"output": "\n".join(map(string, reports))}, amends=True)
        elif sort == "process" and result.get("status") in ("exited", "killed", "already_exited"):
            status = None if result["status"] == "killed" else integer(result.get("exit_code"))
            yield from self._job_ended(str(result.get("session_id")), status, time)

    def _command(self, result: Row, text: str, place: list[int]) -> Row:
        status, error = integer(result.get("exit_code")), string(result.get("error"))
        output = "\n".join(filter(None, (string(result.get("output")), error))) if result else text
        if text.startswith(_NOT_RUN) or (error and status in (None, -1)):
            return {"declined": True, "output": output}
        if (job := string(result.get("session_id"))) and "pid" in result:
            remember(self.jobs, job, place)
            return {"background": True}
        if status == 130 and "[Command interrupted" in output[-200:]:
            status = None
        return {"exit": status, "output": output}

    def _edits(self, result: Row, key: str, time: float) -> Iterator[Event]:
        """The result names the files better than the call: the tool's folder follows the shell's."""
        paths = [
            absolute(path, self.head.cwd)
            for name in ("files_modified", "files_created", "files_deleted")
            for path in texts(result.get(name))
            if name == "files_modified" or not self._is_among(path, texts(result.get("files_modified")))
        ]
        if not paths:
            yield Event("edit", key, time, data={"ok": bool(result)}, amends=True)
        for n, path in enumerate(paths):
            removed = any(self._is_among(each, [path]) for each in texts(result.get("files_deleted")))
            data = {"ok": True, "removed": removed}
            yield Event("edit", f"{key}:{n}" if n else key, time, path, data, amends=not n)

    @staticmethod
    def _is_among(path: str, resolved: list[str]) -> bool:
        ending = "/" + path.replace("\\", "/").removeprefix("./")
        return any(each == path or each.replace("\\", "/").endswith(ending) for each in resolved)

    def notification(self, text: str, time: float) -> Iterator[Event]:
        """Hermes' notice about a background command, from its id on."""
        if code := _NOTIFIED_EXIT.search(text.partition("\n")[0]):
            yield from self._job_ended(text.partition(" ")[0], int(code[1]), time)

    def _job_ended(self, job: str, status: int | None, time: float) -> Iterator[Event]:
        if place := self.jobs.pop(job, None):
            data = {"background": False, "exit": status, "stopped": status is None}
            yield Event("command", self._key(place), time, data=data, amends=True)
