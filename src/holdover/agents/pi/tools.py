"""pi's tool calls and their results as events."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from holdover.agents.values import absolute, call_text, mapping, remember, string, text_of, working_folder
from holdover.lazy import pattern
from holdover.model import Event, Kind

Row = dict[str, Any]

_EXIT = pattern(r"\(?Command exited with code (-?\d{1,9})\)?")


class Tools:
    """Pairs calls with results. `calls` holds, by call id, the kind and the keys of the call's events."""

    def __init__(self, state: Row, cwd: str | None) -> None:
        self.cwd = cwd
        self.calls: Row = state.setdefault("calls", {})

    def call(self, block: Row, key: str, time: float) -> list[Event]:
        events = self.events(string(block.get("name")), mapping(block.get("arguments")), key, time)
        if events:
            is_own = events[0].kind == "tool" and "holdover" in events[0].text.partition(" ")[0]
            sort = "own" if is_own else events[0].kind
            remember(self.calls, string(block.get("id")), [sort, *(event.key for event in events)])
        return events

    def events(self, name: str, arguments: Row, key: str, time: float) -> list[Event]:
        path = string(arguments.get("path") or arguments.get("file_path"))
        if path.startswith("@") and not _is_name(path, self.cwd):
            path = path[1:]
        path = path and absolute(os.path.expanduser(path) if path.startswith("~/") else path, self.cwd)
        if name in ("bash", "powershell", "exec"):
            cwd = working_folder(arguments.get("workdir"), self.cwd)
            return [Event("command", key, time, string(arguments.get("command")), {"cwd": cwd})]
        if name in ("write", "edit") and path:
            return [Event("edit", key, time, path)]
        data = {"read": path} if name == "read" else {}
        return [Event("tool", key, time, call_text(name, arguments), data)]

    def result(self, message: Row, time: float) -> Iterator[Event]:
        kind, *keys = self.calls.pop(string(message.get("toolCallId")), None) or [None]
        for index, key in enumerate(keys):
            if kind == "own":  # the MCP server tells its caller by the call that has no result yet
                yield Event("tool", key, time, data={"answered": True}, amends=True)
            elif data := self.outcome(kind, message, key, index):
                yield Event(kind, key, time, data=data, amends=True)

    def outcome(self, kind: Kind, message: Row, key: str, index: int) -> Row:
        text, failed = text_of(message.get("content")), bool(message.get("isError"))
        if kind == "command":
            return _failed_command(text) if failed else {"exit": 0, "output": text}
        if kind == "edit":
            return {"ok": not failed}
        return {"failed": True, "output": text} if failed else {}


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
