"""Goose's tools, and what their results say. Older releases put `developer__` before the built-in ones."""

from __future__ import annotations

from typing import Any

from holdover.agents.tool_table import Call, Command, Delegate, Edit, Read, ToolTable, usual_outcome
from holdover.agents.values import integer, mapping, mappings, string, text_of, todo_items
from holdover.agents.wired import lookup
from holdover.lazy import pattern
from holdover.model import Event, Kind

_CHECKBOX = pattern(r"(?m)^[ \t]*(?:[-*+]|\d{1,4}[.)]) \[(.)\] +(\S.*)")
_STATUS = {"x": "completed", "X": "completed", "~": "in_progress"}


def _todos(call: Call) -> list[Event]:
    """The list is free Markdown, of which the checkboxes count."""
    boxes = _CHECKBOX.findall(call.text("content"))
    items = [{"text": text.strip(), "status": _STATUS.get(mark)} for mark, text in boxes]
    return [call.event("plan", items=todo_items(items, "text"))]


def _text_editor(call: Call) -> list[Event]:
    return (Read("path") if call.text("command") == "view" else Edit("path"))(call)


TOOLS = ToolTable(
    {
        ("shell", "developer__shell"): Command("command"),
        ("write", "edit", "developer__write", "developer__edit"): Edit("path"),
        "developer__text_editor": _text_editor,
        ("todo_write", "todo__todo_write"): _todos,
        "delegate": Delegate("instructions", longest=200),
    }
)


def outcome(result: dict[str, Any], kind: Kind, key: str, number: int) -> dict[str, Any]:
    value = result.get("value")
    blocks = mappings(lookup(value, "content") or value)
    # Older releases give the same output twice: for the model, and for the user.
    text = text_of([block for block in blocks if lookup(block, "annotations", "audience") != ["user"]])
    text = text or string(result.get("error"))
    failed = result.get("status") == "error" or lookup(value, "isError") is True
    if kind != "command":
        return usual_outcome(kind, text, failed=failed)
    if (code := integer(mapping(lookup(value, "structuredContent")).get("exit_code"))) is not None:
        return {"exit": code, "output": text.removesuffix(f"Command exited with code {code}").rstrip()}
    if text.startswith("The user has declined"):
        return {"declined": True, "output": text}
    return {"stopped" if failed else "ended": True, "output": text}
