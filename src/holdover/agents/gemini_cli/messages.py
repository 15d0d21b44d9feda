"""Who wrote a message, and which part of a `user` message a person typed."""

from __future__ import annotations

from typing import Any

from holdover.agents.values import mappings, string, texts, unix_time
from holdover.lazy import pattern

Row = dict[str, Any]

SHELL = "I ran the following shell command:\n"

_CONTEXT = pattern(r"(?s)<(hook_context|session_context)>.*?(?:</\1>|\Z)")
_ATTACHED = "--- Content from referenced files ---"
_INJECTED = (
    SHELL,
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Potential loop detected",
    "System: Please continue.",
)


def role(row: Row) -> str:
    name = string(row.get("type") or row.get("role"))
    return "gemini" if name == "model" else name


def time(row: Row) -> float:
    return unix_time(row.get("timestamp") or row.get("ts"))


def _parts(row: Row) -> object:
    content = row.get("content") or row.get("parts")
    return [content] if isinstance(content, dict) else content


def text(row: Row) -> str:
    parts = _parts(row)
    if isinstance(parts, list):
        parts = [part for part in parts if not (isinstance(part, dict) and part.get("thought"))]
    return "\n".join(texts(parts)).strip()


def is_reply(row: Row) -> bool:
    """False for the stock lines and copies that the CLI writes in the model's name."""
    return role(row) == "gemini" and ("model" in row or not isinstance(row.get("content"), list))


def snapshot(row: Row) -> str:
    """The summary that a compression made, if this is one."""
    if role(row) != "user" or row.get("displayContent"):
        return ""
    inside, closed, _ = text(row).partition("<state_snapshot>")[2].partition("</state_snapshot>")
    return inside.strip() if closed else ""


def typed(row: Row) -> str:
    parts = mappings(_parts(row))
    if role(row) != "user" or any("functionResponse" in part for part in parts) or snapshot(row):
        return ""
    words = text({"content": row.get("displayContent")}) or text(row)
    words = (_CONTEXT.sub("", words) if "_context>" in words else words).partition(_ATTACHED)[0].strip()
    if words.startswith(_INJECTED) or words == "Please continue.":
        return ""
    return words or ("[image]" if any("inlineData" in part for part in parts) else "")
