"""The tools that OpenClaw has beyond pi's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from holdover.agents.pi import tools as pi
from holdover.agents.values import (
    call_text,
    integer,
    mapping,
    patch_edits,
    question_events,
    remember,
    string,
    text_of,
    texts,
    todo_items,
)
from holdover.model import Event, Kind

Row = dict[str, Any]

_ENDED = ("completed", "failed", "killed")


class Tools(pi.Tools):
    def events(self, name: str, arguments: Row, key: str, time: float) -> list[Event]:
        if name == "tool_call":  # it fronts the less common tools
            name = string(arguments.get("id")).rpartition(":")[2] or name
            arguments = mapping(arguments.get("args"))
        if name == "apply_patch":
            edits = enumerate(patch_edits(string(arguments.get("input")), self.cwd))
            return [Event("edit", f"{key}:{n}", time, path, {"removed": gone}) for n, (path, gone) in edits]
        if name == "ask_user":
            return question_events(arguments, key, time)
        if name in ("update_plan", "progress_card") and "plan" in arguments:
            return [Event("plan", key, time, data={"items": todo_items(arguments["plan"], "step")})]
        if name == "sessions_spawn":
            task = string(arguments.get("label") or arguments.get("task"))[:200]
            return [Event("tool", key, time, call_text(name, arguments), {"delegates": task})]
        return super().events(name, arguments, key, time)

    def result(self, message: Row, time: float) -> Iterator[Event]:
        yield from super().result(message, time)
        details = mapping(message.get("details"))
        if message.get("toolName") != "process" or details.get("status") not in _ENDED:
            return
        if job := self.calls.pop(f"job {details.get('sessionId')}", None):
            code, output = integer(details.get("exitCode")), details.get("aggregated")
            data = {"background": False, "exit": code, "stopped": code is None, "output": output}
            yield Event("command", job, time, data=data, amends=True)

    def outcome(self, kind: Kind, message: Row, key: str, index: int) -> Row:
        text, details = text_of(message.get("content")), mapping(message.get("details"))
        status = string(details.get("status"))
        if kind == "question":
            answers = mapping(details.get("answers"))
            given = list(mapping(answers.get("answers")).values())[index : index + 1]
            return {"answer": ", ".join(texts(given[0]))} if given else {"declined": True}
        if kind == "command":
            # `isError` is false for a command that ran and failed.
            if (code := integer(details.get("exitCode"))) is not None:
                return {"exit": code, "output": text.removesuffix(f"(Command exited with code {code})")}
            if status == "running":
                remember(self.calls, f"job {details.get('sessionId')}", key)
                return {"background": True}
            if status.startswith("approval"):
                return {"declined": True}
            if status == "failed":
                return {"stopped": True, "output": text}
        failed = message.get("isError") or status == "error"
        return super().outcome(kind, {**message, "isError": failed}, key, index)
