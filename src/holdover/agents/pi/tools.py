"""pi's tool calls and their results as events."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from holdover.agents.tool_table import (
    Call,
    Command,
    Edit,
    Pending,
    Read,
    ToolTable,
    usual_outcome,
)
from holdover.agents.values import absolute, mapping, string, text_of
from holdover.lazy import pattern
from holdover.model import Event, Kind

Row = dict[str, Any]

_EXIT = pattern(r"\(?Command exited with code (-?\d{1,9})\)?")

TOOLS = ToolTable(
    {
        ("bash", "powershell", "exec"): Command("command", folder=("workdir",)),
        ("write", "edit"): Edit("path", "file_path"),
        "read": Read("path", "file_path"),
    }
)


class Tools:
    table = TOOLS

    def __init__(self, state: Row, cwd: str | None) -> None:
        self.cwd = cwd
        self.pending = Pending(state)

    def call(self, block: Row, key: str, time: float) -> list[Event]:
        name, arguments = string(block.get("name")), mapping(block.get("arguments"))
        events = self.table.events(Call(name, arguments, key, time, self.cwd, resolve=_resolve))
        self.pending.add(string(block.get("id")), events)
        return events

    def result(self, message: Row, time: float) -> Iterator[Event]:
        return self.pending.finish(string(message.get("toolCallId")), time, partial(self.outcome, message))

    def outcome(self, message: Row, kind: Kind, key: str, index: int) -> Row:
        text, failed = text_of(message.get("content")), bool(message.get("isError"))
        if kind == "command" and failed:
            return _failed_command(text)
        return usual_outcome(kind, text, failed=failed)


def _resolve(path: str, cwd: str | None) -> str:
    if path.startswith("@") and not _is_name(path, cwd):
        path = path[1:]
    return path and absolute(os.path.expanduser(path) if path.startswith("~/") else path, cwd)


def _is_name(path: str, cwd: str | None) -> bool:
    """Before 1.11, pi took a leading `@` for the mark of a mention. Its files do not name the release."""
    if path.startswith(("@/", "@~/", "@./", "@../")):
        return False
    return os.path.exists(absolute(path, cwd)) or not os.path.exists(absolute(path[1:], cwd))


def _failed_command(text: str) -> Row:
    output, _, status = text.rstrip().rpartition("\n")
    if code := _EXIT.fullmatch(status):
        return {"exit": int(code[1]), "output": output}
    if status == "Command aborted":
        return {"output": output}
    if status.startswith(("Command timed out", "Command terminated")):
        return {"stopped": True, "output": text}
    return {"declined": True, "output": text}  # blocked by an extension, skipped, or not valid
