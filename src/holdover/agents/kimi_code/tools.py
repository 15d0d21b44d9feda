"""Kimi Code's tools, and what their results say."""

from __future__ import annotations

from typing import Any

from holdover.agents import tool_table as tool
from holdover.agents.values import mapping, text_of
from holdover.lazy import pattern
from holdover.model import Kind

_EXIT = pattern(r"(?m)^Command failed with exit code: (-?\d{1,9})\.$")

TOOLS = tool.ToolTable(
    {
        "Bash": tool.Command("command", folder=("cwd",)),
        ("Write", "Edit"): tool.Edit("path"),
        ("Read", "ReadMediaFile"): tool.Read("path"),
        "AskUserQuestion": tool.Questions("questions"),
        "ExitPlanMode": tool.Plan("plan"),
        ("Agent", "AgentSwarm"): tool.Delegate("description"),
    }
)


def outcome(result: dict[str, Any], kind: Kind, key: str, number: int) -> dict[str, Any]:
    text, failed = text_of(result.get("output")), bool(result.get("isError"))
    if kind == "command" and failed:
        if codes := _EXIT.findall(text):
            return {"exit": int(codes[-1]), "output": _EXIT.sub("", text).rstrip()}
        ran = "Command killed by timeout" in text or "Interrupted by user" in text
        return {"stopped" if ran else "declined": True, "output": text}
    if kind == "command" and text.startswith("task_id: "):
        return {"background": True, "output": text}
    if kind == "question" and not text.startswith("task_id: "):
        answers = list(mapping(mapping(text).get("answers")).values())
        return {"answer": str(answers[number])} if number < len(answers) else {"declined": True}
    if kind == "plan":
        return {"status": "approved" if text.startswith("Exited plan mode") else "rejected"}
    return tool.usual_outcome(kind, text, failed=failed)
