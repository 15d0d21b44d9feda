"""The messages of OpenCode 2, put into the form of those of 1.x."""

from __future__ import annotations

from typing import Any

from holdover.agents.values import mapping, mappings, text_of

Row = dict[str, Any]

_BOOKKEEPING = ("synthetic", "system", "skill", "idle")


def as_first(kind: object, message: Row, stored_apart: list[Row]) -> tuple[Row, list[Row]]:
    """A message and its parts."""
    if kind == "user":
        return {**message, "role": "user"}, [{"type": "text", "text": message.get("text")}]
    if kind == "assistant":
        parts = [*filter(None, stored_apart), *mappings(message.get("content"))]
        return {**message, "role": "assistant"}, [_part(part, message) for part in parts]
    if kind == "compaction":
        text = message.get("summary") if message.get("status", "completed") == "completed" else ""
        finished = {"finish": "stop"} if message.get("status") != "running" else {}
        return {**message, **finished, "role": "assistant", "summary": True}, [{"type": "text", "text": text}]
    if kind == "shell":
        output = mapping(message.get("output")).get("output") or message.get("output")
        state = {
            "status": "running" if message.get("status") == "running" else "completed",
            "input": {"command": message.get("command")},
            "output": output,
            "metadata": {"exit": message.get("exit")},
        }
        part = {"type": "tool", "tool": "bash", "state": state}
        return {**message, "role": "assistant", "by_user": True}, [part]
    quiet = kind in _BOOKKEEPING or str(kind).endswith("-switched")
    return {**message, "role": "system" if quiet else kind}, []


def _part(part: Row, message: Row) -> Row:
    if part.get("type") != "tool":
        return part
    state, times = mapping(part.get("state")), mapping(part.get("time")) or mapping(message.get("time"))
    return {
        "type": "tool",
        "tool": part.get("name"),
        "state": {
            **state,
            "output": text_of(state.get("content")),
            "error": mapping(state.get("error")).get("message") or state.get("error"),
            "time": {"start": times.get("created"), "end": times.get("completed")},
        },
    }
