"""Hermes' messages as events."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from holdover.agents.base import Reading
from holdover.agents.hermes import compression, typed
from holdover.agents.hermes.tools import Tools, parse_result
from holdover.agents.jsonl import MISSHAPEN
from holdover.agents.values import failure_cause
from holdover.model import Event

Row = dict[str, Any]

_SKILL = "[IMPORTANT: The user has invoked the "
_BACKGROUND = "[IMPORTANT: Background process "
_STEERED = "[OUT-OF-BAND USER MESSAGE"
_STEERED_END = "[/OUT-OF-BAND USER MESSAGE]"
_FAILED = (
    "API call failed after",
    "I apologize, but I encountered",
    "Error during OpenAI-compatible API call",
)
_UNFINISHED = ("tool_calls", "length", "incomplete", "verification_required")


class Reader:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.tools = Tools(reading.head, reading.state)

    def events(self, rows: Iterable[Row], *, copied: bool = True) -> Iterator[Event]:
        """`copied` says that compression may have repeated some of the rows."""
        ready = map(compression.prepared, rows)
        for row in compression.originals(ready, self.reading.state) if copied else ready:
            try:
                for event in self._row(row, f"{self.reading.head.id}:{row['id']}", row["time"]):
                    if self.reading.head.parent:
                        if event.kind == "prompt" or event.data.get("request"):
                            continue
                        event.data["sub"] = True
                    yield event
            except MISSHAPEN:
                self.reading.skip(None, "a message of an unexpected shape")

    def _row(self, row: Row, key: str, time: float) -> Iterator[Event]:
        role, text = row.get("role"), row["text"]
        if row["summary"]:
            yield Event("summary", f"{key}:summary", time, row["summary"])
        if role == "user":
            # In a group, Hermes also records what was not addressed to it.
            yield from () if row.get("observed") else self._user(text, key, time)
        elif role == "assistant":
            yield from self._assistant(row, key, time)
        elif role == "tool":
            yield from self.tools.result(str(row.get("tool_call_id")), text, time)
            if said := _steering(text):
                yield Event("prompt", key, time, said, {"mid_turn": True})
        elif role not in ("session_meta", "system"):
            self.reading.note_unknown(role)

    def _user(self, text: str, key: str, time: float) -> Iterator[Event]:
        text, pasted = typed.split(text)
        if text.startswith(_SKILL):
            if instruction := _instruction(text):
                yield Event("prompt", key, time, instruction)
            else:
                name = text.removeprefix(_SKILL).partition(" skill")[0].strip('"')
                yield Event("tool", key, time, f"/{name}", {"request": True})
        elif text.startswith(_BACKGROUND):
            yield from self.tools.notification(text.removeprefix(_BACKGROUND), time)
        elif (text or pasted) and not typed.is_injected(text):
            yield Event("prompt", key, time, text, {"pasted": pasted} if pasted else {})

    def _assistant(self, row: Row, key: str, time: float) -> Iterator[Event]:
        text, finish = row["text"], row.get("finish_reason")
        if text.startswith("<think>"):
            text = text.partition("</think>")[2].strip()
        if text.startswith("Operation interrupted"):
            yield Event("failure", key, time, text, {"cause": "cancelled"})
        elif text.startswith(_FAILED):
            yield Event("failure", key, time, text, {"cause": failure_cause(text)})
        elif text and text != "(empty)":
            known = finish or row["calls"]
            data = {"final": not row["calls"] and finish not in _UNFINISHED} if known else {}
            yield Event("reply", key, time, text, data)
        if not row["calls"] and row.get("tool_calls") not in (None, "", "[]", "null", []):
            self.reading.skip(None, "tool calls that are not a JSON list")
        for number, call in enumerate(row["calls"]):
            yield self.tools.call(call, [row["id"], number], time)


def _instruction(text: str) -> str:
    """What the user typed after a skill's name. The rest is the skill's own text."""
    if " skill bundle," in text.partition("\n")[0]:
        return text.partition("\nUser instruction: ")[2].partition("\n\n[Loaded as part of ")[0].strip()
    _, found, said = text.rpartition("instruction alongside the skill invocation: ")
    return said.partition("\n\n[Runtime note:")[0].strip() if found else ""


def _steering(result: str) -> str:
    """What the user typed during a tool call is put after its result.

    It counts only after a JSON result, where no file or page that the tool read can have put it.
    """
    if not result.endswith(_STEERED_END):
        return ""
    parsed, after = parse_result(result)
    said = after.partition(_STEERED)[2].partition("\n")[2] if parsed else ""
    return said.removesuffix(_STEERED_END).strip()
