"""Gemini CLI's tool calls as events. A call and its result stand in one record."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from holdover.agents.tool_table import (
    Call,
    Command,
    Edit,
    Questions,
    Read,
    Todos,
    ToolTable,
)
from holdover.agents.values import mapping, mappings, string, unix_time
from holdover.lazy import pattern
from holdover.model import Event, Kind

Row = dict[str, Any]

_TRAILER = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)")
_NUMBER = pattern(r"-?\d{1,9}")


def _delegate(call: Call) -> list[Event]:
    return [call.plain(delegates=call.text("agent_name") or call.name)]  # some subagents are tools


TOOLS = ToolTable(
    {
        "run_shell_command": Command("command", folder=("dir_path", "directory")),
        ("write_file", "replace"): Edit("file_path", "absolute_path"),
        "read_file": Read("file_path", "absolute_path"),
        "ask_user": Questions("questions"),
        "write_todos": Todos("todos", text="description"),
        ("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"): _delegate,
    }
)


def events(call: Row, key: str, time: float, cwd: str | None) -> Iterator[Event]:
    started = TOOLS.events(Call(string(call.get("name")), mapping(call.get("args")), key, time, cwd))
    yield from started
    status = string(call.get("status"))
    if status in ("success", "error", "cancelled"):
        text, ended = _result(call), unix_time(call.get("timestamp")) or time
        for index, event in enumerate(started):
            if data := _outcome(event.kind, status, text, index, "delegates" in event.data):
                yield Event(event.kind, event.key, ended, data=data, amends=True)


def _result(call: Row) -> str:
    responses = [mapping(part.get("functionResponse")) for part in mappings(call.get("result"))]
    # A record can also hold the results of the calls that were made with it.
    own = [response for response in responses if response.get("id") == call.get("id")] or responses
    response = mapping(own[0].get("response")) if own else {}
    text = string(response.get("output") or response.get("error") or call.get("resultDisplay")).strip()
    return text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()


def _outcome(kind: Kind, status: str, text: str, index: int, delegates: bool) -> Row:
    if kind == "command":
        return _command(status, text)
    if kind == "edit":
        return {"ok": status == "success"}
    if kind == "question":
        answer = mapping(mapping(text).get("answers")).get(str(index))
        return {"declined": True} if answer is None else {"answer": str(answer)}
    if kind == "tool" and (status == "error" or (delegates and status == "success")):
        return {"failed": status == "error", "output": text}
    return {}


def _command(status: str, text: str) -> Row:
    """A command that ran has the status `success`, whatever it exited with: that is told after its output."""
    if status == "cancelled":
        return {"declined": True} if "denied" in text[:200] or "did not allow" in text[:200] else {}
    if text.startswith(("Command is running in background", "Command moved to background")):
        return {"background": True, "output": text.partition("Initial output:")[2]}
    if text.startswith("Command was cancelled"):
        return {"output": text}
    if text.startswith("Command was automatically cancelled"):
        return {"stopped": True, "output": text}
    trailer: dict[str, str] = {}
    while (cut := text.rpartition("\n"))[2].startswith(_TRAILER):
        label, _, value = cut[2].partition(": ")
        if label in trailer:
            break  # the command's own words
        text, trailer[label] = cut[0], value
    if text.startswith("Command: "):
        text = text.partition("\nOutput: ")[2] or text
    output = text.removeprefix("Output: ").removeprefix("(empty)")
    if _NUMBER.fullmatch(code := trailer.get("Exit Code", "")):
        return {"exit": int(code), "output": output}
    if trailer.get("Signal", "0") not in ("0", "(none)"):
        return {"stopped": True, "output": output}
    return {"exit": 0, "output": output} if status == "success" else {"declined": True, "output": output}


def users_command(text: str, key: str, time: float, cwd: str | None) -> Event:
    """A `!command`, from the message that tells the model of it."""
    command, _, result = text.partition("```sh\n")[2].partition("\n```\n\nThis produced")
    output = result.partition("```\n")[2].removesuffix("```")
    return Event("command", key, time, command, {"user": True, "cwd": cwd, "output": output})
