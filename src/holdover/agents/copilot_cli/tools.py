"""Copilot CLI's tool calls, and what their results add."""

from __future__ import annotations

import os
from typing import Any

from holdover.agents import sqlite
from holdover.agents import tool_table as table
from holdover.agents.values import integer, mapping, string, todo_items
from holdover.lazy import pattern
from holdover.model import Event, Kind

Row = dict[str, Any]

_EXITED = pattern(r"<[^<>\n]{0,200}(?:completed|exited) with exit code (-?\d{1,10})>$")
_RUNNING = pattern(r"^<command [^<>\n]{0,60}with (?:shellId|sessionId|id): ([^\s>]+)")
_ANSWER = pattern(r"^User (?:selected|responded): ")
_WRITES_TODOS = pattern(r"(?i)\b(?:into|update|delete\s+from)\s+\W?todos\b")


def _task_complete(call: table.Call) -> list[Event]:
    """In autopilot, this call is the closing reply."""
    return [call.event("reply", call.text("summary"), final=True)] if call.text("summary") else []


TOOLS = table.ToolTable(
    {
        ("bash", "powershell", "local_shell"): table.Command("command"),
        ("create", "edit"): table.Edit("path"),
        "apply_patch": table.Patch("input", "patch"),
        "view": table.Read("path"),
        "ask_user": table.Question("question", "message", options="choices"),
        "exit_plan_mode": table.Plan("summary"),
        "task": table.Delegate("description"),
        "task_complete": _task_complete,
    }
)


def output(result: Row) -> str:
    return string(mapping(result.get("result")).get("content") or mapping(result.get("error")).get("message"))


def running_in(result: Row) -> str | None:
    """The shell in which a command runs on."""
    found = _RUNNING.match(output(result).rstrip().rpartition("\n")[2])
    return found[1] if found and not exited(result) else None


def exited(result: Row) -> Row:
    """`success` only says that the command ran. Older releases tell its status only after its output."""
    text = output(result).rstrip()
    status = integer(mapping(result.get("shellExecution")).get("exitCode"))
    if trailer := _EXITED.search(text, max(0, len(text) - 300)):
        text, status = text[: trailer.start()].rstrip(), int(trailer[1]) if status is None else status
    return {} if status is None else {"exit": status, "output": text}


def outcome(kind: Kind, result: Row) -> Row:
    text, failed = output(result), result.get("success") is False
    if kind == "command":
        if running_in(result):
            return {"background": True, "output": text.rstrip().rpartition("\n")[0]}
        return exited(result) or {"declined" if failed else "ended": True, "output": text}
    if kind == "question":
        return {"declined": True} if failed else {"answer": _ANSWER.sub("", text)}
    if kind == "plan":
        return {"status": "approved" if text.lower().startswith("plan approved") else "rejected"}
    return table.usual_outcome(kind, text, failed=failed)


def writes_todos(call: Row) -> bool:
    query = string(mapping(call.get("arguments")).get("query")) if call.get("toolName") == "sql" else ""
    return bool(_WRITES_TODOS.search(query))


def todos(folder: str) -> list[dict[str, str]] | None:
    """The list as it is now. The model writes it with SQL, which is never run here."""
    try:
        with sqlite.open_readonly(os.path.join(folder, "session.db"), ["todos"]) as db:
            rows = list(sqlite.select(db, "SELECT title, status FROM todos ORDER BY rowid"))
    except OSError:
        return None
    return todo_items(
        [row | {"status": "completed"} if row["status"] == "done" else row for row in rows], "title"
    )
