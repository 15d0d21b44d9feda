"""The tasks of the older editor extension, by what it showed. The model's own record has calls as XML."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.agents.base import Reading
from holdover.agents.tool_table import Pending, Row, labels
from holdover.agents.values import absolute, checklist, failure_cause, mapping, string
from holdover.lazy import pattern
from holdover.model import Event, Kind

FILE = "ui_messages.json"
_FOLDER = pattern(r"# Current Working Directory \((.+)\) Files")
_EXIT = pattern(r"exit code:? (-?\d{1,9})")
_EDITS = ("editedExistingFile", "newFileCreated", "fileDeleted")


def folder(rows: list[Row]) -> str | None:
    """The first request to the model names it."""
    found = (_FOLDER.search(string(mapping(row.get("text")).get("request"))) for row in rows[:20])
    return next((match[1] for match in found if match), None)


class Task:
    def __init__(self, reading: Reading) -> None:
        self.cwd = reading.head.cwd
        self.pending = Pending(reading.state)
        self.has_begun = False

    def convert(self, row: Row, key: str, time: float) -> Iterator[Event]:
        kind, text = row.get("say") or row.get("ask"), string(row.get("text"))
        fields = mapping(text)
        is_first, self.has_begun = not self.has_begun, True
        if text and (is_first or kind == "user_feedback"):
            yield Event("prompt", key, time, text)
        elif text and kind in ("text", "completion_result", "plan_mode_respond"):
            reply = string(fields.get("response")) or text.removesuffix("HAS_CHANGES")
            yield Event("reply", key, time, reply, {"final": kind != "text"})
        elif kind == "followup":
            options = labels(fields.get("options"))
            yield Event("question", key, time, string(fields.get("question")) or text, {"options": options})
        elif kind == "task_progress":
            yield Event("plan", key, time, data={"items": checklist(text)})
        elif kind == "api_req_failed":
            yield Event("failure", key, time, text, {"cause": failure_cause(text)})
        elif kind == "api_req_started":  # it holds the result of the call before it
            result = string(fields.get("request")).partition("<environment_details>")[0].strip()
            yield from self.pending.finish("last", time, lambda made, *_: _outcome(made, result))
        elif kind == "command" or (kind == "tool" and fields.get("tool") in _EDITS):
            call = Event("command", key, time, text.removesuffix("REQ_APP"), {"cwd": self.cwd})
            if kind == "tool":
                removed = {"removed": fields["tool"] == "fileDeleted"}
                call = Event("edit", key, time, absolute(fields["path"], self.cwd), removed)
            self.pending.add("last", [call])
            yield call


def _outcome(kind: Kind, result: str) -> Row:
    output = result.partition("] Result:")[2].strip()
    status = output.partition("\n")[0]
    if kind == "edit":
        return {"ok": not status.startswith(("The user denied", "The tool execution failed"))}
    if status.startswith("The user denied"):
        return {"declined": True}
    code = _EXIT.search(status)
    return {"exit": int(code[1]), "output": output} if code else {"ended": True, "output": output}
