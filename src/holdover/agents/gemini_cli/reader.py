"""Gemini CLI's records as events.

Replaying the log faithfully would give the model's context, not the history. So `$patch` and `$set.messages`
are not applied, and a message that is written again amends its events.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from holdover.agents import jsonl, prompts
from holdover.agents.base import Reading, Source
from holdover.agents.gemini_cli import messages, tools, transcript
from holdover.agents.gemini_cli.rewinds import Rewinds
from holdover.agents.values import failure_cause, mapping, mappings, remember, string
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_COPYING = 2.0  # seconds within which a compression has written its copies of the turns that it keeps
_UUID_LENGTH = 36
_FAILED = {"error": "The request to the model failed", "cancelled": "Request cancelled."}
_SLASH = pattern(r"(/[\w:.-]+)(?:\s+|$)")
_TAG = pattern(r"</?[a-z_]+>")


class Reader:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.state = reading.state
        self.written: Row = self.state.setdefault("written", {})  # the keys of the latest events
        self.rewinds = Rewinds()

    def events(self, source: Source) -> Iterator[Event]:
        if source.path.endswith(".jsonl"):
            if "line" not in self.state:
                self.rewinds.look_ahead(source, self.reading.head)
            yield from jsonl.events(source, self.reading, self._convert)
            return
        for number, row in enumerate(transcript.document(source.path), 1):
            self.state["line"] = number
            try:
                yield from self._convert(row)
            except jsonl.MISSHAPEN:
                self.reading.skip(None, "a record of an unexpected shape")

    def _convert(self, row: Row) -> Iterator[Event]:
        undone = self.rewinds.is_undone(self.state["line"])
        for event in self._message(row) if messages.role(row) else self._operation(row):
            if not self.reading.counts(event, undone=undone):
                continue
            event.amends = event.amends or event.key in self.written
            if not event.amends:
                remember(self.written, event.key, 1, 60)
                self.state["last"] = self.state.get("last") if undone else event.kind
            yield event

    def _operation(self, row: Row) -> Iterator[Event]:
        state = self.state
        state.pop("copying", None)
        if "$rewindTo" in row:
            if state["line"] not in self.rewinds.causes:
                state["unforeseen"] = True  # written since the look ahead: the next pass starts afresh
            elif (cause := self.rewinds.causes[state["line"]]) and state.get("last") != "failure":
                yield Event(
                    "failure", self._key(row), state.get("time", 0.0), _FAILED[cause], {"cause": cause}
                )
        elif "$set" in row or "sessionId" in row:
            fields = mapping(row.get("$set")) or row
            if "sessionId" in fields:  # a new process takes the session up
                state.pop("asked", None)
            if title := string(fields.get("summary")):
                self.reading.facts["title"] = title
            for message in mappings(fields.get("messages")):
                yield from self._summary(message, messages.time(message))
        elif "$patch" not in row:
            self.reading.note_unknown(next((name for name in row if name.startswith("$")), None))

    def _key(self, row: Row) -> str:
        """Only a UUID is sure to name the same message wherever it is found."""
        name = string(row.get("id"))
        return name if len(name) == _UUID_LENGTH else f"{self.reading.head.id}:{name or self.state['line']}"

    def _summary(self, row: Row, time: float) -> Iterator[Event]:
        if summary := messages.snapshot(row):  # keyed by its text, as it is repeated under new ids
            key = f"{self.reading.head.id}:{zlib.crc32(summary.encode(errors='replace'))}"
            yield Event("summary", key, time, _TAG.sub("", summary).strip())

    def _prompt(self, row: Row, typed: str, key: str, time: float) -> Event:
        if self.state.setdefault("asked", key) != key:  # a scripted run takes one prompt
            self.reading.facts["headless"] = False
        if (slash := _SLASH.match(typed)) and typed not in messages.text(row):
            return prompts.command(key, time, slash[1], typed[slash.end() :])
        return Event("prompt", key, time, typed)

    def _message(self, row: Row) -> Iterator[Event]:
        state, role, key = self.state, messages.role(row), self._key(row)
        time = messages.time(row) or state.get("time", 0.0)
        state["time"] = max(time, state.get("time", 0.0))
        if "copying" in state and 0 <= time - state["copying"] < _COPYING and not row.get("model"):
            return
        text = messages.text(row)
        if role == "info":  # only the interactive UI writes these
            self.reading.facts["headless"] = False
        if role == "user":
            if typed := messages.typed(row):
                yield self._prompt(row, typed, key, time)
            elif text.startswith(messages.SHELL):
                yield tools.users_command(text, key, time, self.reading.head.cwd)
            elif messages.snapshot(row):
                state["copying"] = time
                yield from self._summary(row, time)
        elif role == "gemini":
            calls = mappings(row.get("toolCalls"))
            if text and messages.is_reply(row):
                # Whether calls will follow is not known when it is first written.
                yield Event("reply", key, time, text, {"final": False} if calls else {})
            for index, call in enumerate(calls):
                yield from tools.events(call, f"{key}:{index}", time, self.reading.head.cwd)
        elif role == "info":
            if text.startswith(("Request cancelled", "User cancelled")):
                yield Event("failure", key, time, text, {"cause": "cancelled"})
        elif role == "error":
            cause = failure_cause(text)
            # After a reply, other errors are those of slash commands.
            if state.get("last") not in ("reply", None) or cause == "limit" or "API Error" in text:
                yield Event("failure", key, time, text, {"cause": cause})
        elif role != "warning":
            self.reading.note_unknown(role)
