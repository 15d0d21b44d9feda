"""Qwen Code's tool calls, and what their results add."""

from __future__ import annotations

from typing import Any

from holdover.agents import tool_table as table
from holdover.agents.values import mapping, mappings, string
from holdover.lazy import pattern
from holdover.model import Event, Kind

Row = dict[str, Any]

# What follows a command's output. A subagent's records have the status nowhere else.
_TRAILER = pattern(r"\nExit Code: (-?\d{1,10}|\(none\))\nSignal: (.*)\nProcess Group PGID: ")

TOOLS = table.ToolTable(
    {
        "run_shell_command": table.Command("command", folder=("directory",)),
        ("write_file", "edit", "replace", "notebook_edit"): table.Edit("file_path", "notebook_path"),
        "read_file": table.Read("file_path", "absolute_path"),
        "ask_user_question": table.Questions("questions"),
        "exit_plan_mode": table.Plan("plan"),
        "todo_write": table.Todos("todos", text="content"),
        ("agent", "task"): table.Delegate("description"),
    }
)


def events(call: Row, key: str, time: float, cwd: str | None) -> list[Event]:
    name, arguments = string(call.get("name")), mapping(call.get("args"))
    if name == "tool_call":  # the way to the tools that are not listed at first, such as MCP's
        name, arguments = string(arguments.get("name")), mapping(arguments.get("arguments"))
    return TOOLS.events(table.Call(name, arguments, key, time, cwd))


def outcome(response: Row, result: Row, kind: Kind, _key: str, number: int) -> Row:
    text = string(response.get("output") or response.get("error"))
    failed = "error" in response or result.get("status") in ("error", "cancelled")
    if kind == "command":
        return _command(text, failed=failed)
    if kind == "question":
        answers = mappings(mapping(result.get("resultDisplay")).get("answers"))
        if number < len(answers):
            return {"answer": string(answers[number].get("answer"))}
        given = text.partition("following answers:")[2].strip()
        return {"answer": given} if given and not answers else {"declined": True}
    if kind == "plan":
        if text.startswith(("User approved", "User has approved")):
            return {"status": "approved"}
        return {"status": "rejected"} if "not approved" in text[:200] else {}
    return table.usual_outcome(kind, text, failed=failed)


def _command(text: str, *, failed: bool) -> Row:
    if text.startswith("Background shell"):
        return {"background": True}
    if text.startswith(("Command timed out", "Command was cancelled")):
        return {"stopped": True, "output": text}
    trailers = list(_TRAILER.finditer(text))
    if not trailers:
        return {"declined" if failed else "ended": True, "output": text}
    last = trailers[-1]  # the others are the command's own words
    output = text[: last.start()].partition("\nOutput: ")[2].removesuffix("\nError: (none)")
    output = output.removeprefix("(empty)")
    return (
        {"stopped": True, "output": output}
        if last[1] == "(none)"
        else {"exit": int(last[1]), "output": output}
    )
