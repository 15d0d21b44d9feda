"""Messages in the form of Anthropic's API, whose blocks are `text`, `tool_use` and `tool_result`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from holdover.agents.base import Reading
from holdover.agents.tool_table import Call, Pending, Row, ToolTable, usual_outcome
from holdover.agents.values import mapping, mappings, string, text_of
from holdover.model import Event, Kind

_KNOWN = ("text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document", "file")


class Blocks:
    """Turns messages into events. An agent gives its `tools`, and may replace `prompt` and `outcome`."""

    tools: ToolTable

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.state = reading.state
        self.cwd = reading.head.cwd
        self.pending = Pending(reading.state)

    def prompt(self, text: str, key: str, time: float) -> Event | None:
        """What the text of a user's message is. None if no person wrote it."""
        return Event("prompt", key, time, text)

    def outcome(self, result: Row, kind: Kind, key: str, number: int) -> Row:
        """What a `tool_result` adds to one of the events that its call made."""
        return usual_outcome(kind, text_of(result.get("content")), failed=bool(result.get("is_error")))

    def message(self, message: Row, key: str, time: float) -> Iterator[Event]:
        role, content = message.get("role"), message.get("content")
        blocks = mappings(content)
        for block in blocks:
            if block.get("type") not in _KNOWN:
                self.reading.note_unknown(f"block {block.get('type')}")
        if role == "user":
            yield from self._user(text_of(content).strip(), blocks, key, time)
        elif role == "assistant":
            yield from self._assistant(text_of(content).strip(), blocks, key, time)
        else:
            self.reading.note_unknown(f"message {role}")

    def _user(self, text: str, blocks: list[Row], key: str, time: float) -> Iterator[Event]:
        for block in blocks:
            if block.get("type") == "tool_result":
                call_id = string(block.get("tool_use_id"))
                yield from self.pending.finish(call_id, time, partial(self.outcome, block))
        if not text and any(block.get("type") == "image" for block in blocks):
            text = "[image]"
        if text and (event := self.prompt(text, key, time)):
            yield event

    def _assistant(self, text: str, blocks: list[Row], key: str, time: float) -> Iterator[Event]:
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        if text:
            yield Event("reply", key, time, text, {"final": not calls})
        for index, block in enumerate(calls):
            name, arguments = string(block.get("name")), mapping(block.get("input"))
            events = self.tools.events(Call(name, arguments, f"{key}:{index}", time, self.cwd))
            self.pending.add(string(block.get("id")), events)
            yield from events
