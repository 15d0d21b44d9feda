"""The tools that OpenClaw has beyond pi's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from holdover.agents.pi import tools as pi
from holdover.agents.tool_table import (
    Call,
    Delegate,
    Patch,
    Questions,
    Todos,
    ToolTable,
)
from holdover.agents.values import integer, mapping, remember, string, text_of, texts
from holdover.model import Event, Kind

Row = dict[str, Any]

_ENDED = ("completed", "failed", "killed")


def _fronted(call: Call) -> list[Event]:
    """`tool_call` fronts the less common tools."""
    name = call.text("id").rpartition(":")[2] or call.name
    inner = replace(call, name=name, arguments=mapping(call.value("args")))
    return [inner.plain()] if name == call.name else TOOLS.events(inner)


TOOLS = ToolTable(
    {
        **pi.TOOLS.rows,
        "apply_patch": Patch("input"),
        "ask_user": Questions("questions"),
        ("update_plan", "progress_card"): Todos("plan", text="step", optional=True),
        "sessions_spawn": Delegate("label", "task", longest=200),
        "tool_call": _fronted,
    }
)


class Tools(pi.Tools):
    table = TOOLS

    def result(self, message: Row, time: float) -> Iterator[Event]:
        yield from super().result(message, time)
        details = mapping(message.get("details"))
        if message.get("toolName") != "process" or details.get("status") not in _ENDED:
            return
        if job := self.pending.calls.pop(f"job {details.get('sessionId')}", None):
            code, output = integer(details.get("exitCode")), details.get("aggregated")
            data = {"background": False, "exit": code, "stopped": code is None, "output": output}
            yield Event("command", job, time, data=data, amends=True)

    def outcome(self, message: Row, kind: Kind, key: str, index: int) -> Row:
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
                remember(self.pending.calls, f"job {details.get('sessionId')}", key)
                return {"background": True}
            if status.startswith("approval"):
                return {"declined": True}
            if status == "failed":
                return {"stopped": True, "output": text}
        failed = message.get("isError") or status == "error"
        return super().outcome({**message, "isError": failed}, kind, key, index)
