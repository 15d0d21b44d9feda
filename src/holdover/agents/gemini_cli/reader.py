"""Gemini CLI's records as events.

Replaying the log faithfully would give the model's context, not the history. So `$patch` and `$set.messages`
are not applied, and a message that is written again amends its events.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents import jsonl, prompts
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.gemini_cli import AGENT, SUFFIXES, tools, transcript
from holdover.agents.values import failure_cause, mapping, mappings, remember, string
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]


_COPYING = 2.0  # seconds within which a compression has written its copies of the turns that it keeps
_UUID_LENGTH = 36
_WINDOWS = 20  # sessions that may have been written to since the caller's
_FAILED = {"error": "The request to the model failed", "cancelled": "Request cancelled."}
_SLASH = pattern(r"(/[\w:.-]+)(?:\s+|$)")
_TAG = pattern(r"</?[a-z_]+>")


class Rewinds:
    """What each `$rewindTo` means. `/rewind` writes one, but so does a failed or cancelled request."""

    def __init__(self) -> None:
        self.causes: dict[int, str | None] = {}  # by each one's line: why the turn failed, if it did
        self._undone: list[tuple[int, int]] = []  # from a line to a line

    def look_ahead(self, source: Source, head: Head) -> None:
        if not (targets := set(transcript.rewind_targets(source.path))):
            return
        ahead = Reading(head)
        prompts: dict[str, int] = {}  # the line of each that is a target
        latest: str | None = None  # the last prompt
        cause: str | None = None  # what it would mean to drop its turn now
        for row in jsonl.records(source, ahead):
            line, name = ahead.state["line"], string(row.get("id"))
            if "$rewindTo" in row:
                target = string(row["$rewindTo"])
                failed = self.causes[line] = cause if target == latest else None
                if target in prompts and not failed:
                    self._undone.append((prompts[target], line))
                latest = None if target in prompts else latest
            elif transcript.typed(row):
                latest, cause = name, "error"
                if name in targets:
                    prompts.setdefault(name, line)
            elif transcript.is_reply(row):
                cause = "cancelled" if row.get("toolCalls") or not transcript.text(row) else None

    def is_undone(self, line: int) -> bool:
        return any(start <= line < end for start, end in self._undone)


class Converter:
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
            yield from jsonl.tolerantly(self._convert(row), self.reading)

    def _convert(self, row: Row) -> Iterator[Event]:
        undone = self.rewinds.is_undone(self.state["line"])
        for event in self._message(row) if transcript.role(row) else self._operation(row):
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
                yield from self._summary(message, transcript.time(message))
        elif "$patch" not in row:
            self.reading.note_unknown(next((name for name in row if name.startswith("$")), None))

    def _key(self, row: Row) -> str:
        """Only a UUID is sure to name the same message wherever it is found."""
        name = string(row.get("id"))
        return name if len(name) == _UUID_LENGTH else f"{self.reading.head.id}:{name or self.state['line']}"

    def _summary(self, row: Row, time: float) -> Iterator[Event]:
        if summary := transcript.snapshot(row):  # keyed by its text, as it is repeated under new ids
            key = f"{self.reading.head.id}:{zlib.crc32(summary.encode(errors='replace'))}"
            yield Event("summary", key, time, _TAG.sub("", summary).strip())

    def _prompt(self, row: Row, typed: str, key: str, time: float) -> Event:
        if self.state.setdefault("asked", key) != key:  # a scripted run takes one prompt
            self.reading.facts["headless"] = False
        if (slash := _SLASH.match(typed)) and typed not in transcript.text(row):
            return prompts.command(key, time, slash[1], typed[slash.end() :])
        return Event("prompt", key, time, typed)

    def _message(self, row: Row) -> Iterator[Event]:
        state, role, key = self.state, transcript.role(row), self._key(row)
        time = transcript.time(row) or state.get("time", 0.0)
        state["time"] = max(time, state.get("time", 0.0))
        if "copying" in state and 0 <= time - state["copying"] < _COPYING and not row.get("model"):
            return
        text = transcript.text(row)
        if role == "info":  # only the interactive UI writes these
            self.reading.facts["headless"] = False
        if role == "user":
            if typed := transcript.typed(row):
                yield self._prompt(row, typed, key, time)
            elif text.startswith(transcript.SHELL):
                yield tools.users_command(text, key, time, self.reading.head.cwd)
            elif transcript.snapshot(row):
                state["copying"] = time
                yield from self._summary(row, time)
        elif role == "gemini":
            calls = mappings(row.get("toolCalls"))
            if text and transcript.is_reply(row):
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


class GeminiCliReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(SUFFIXES) and transcript.is_session(path):
            yield Source.of_file(path)

    def head(self, source: Source) -> Head | None:
        return transcript.head(source.path)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        return Converter(reading).events(source)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        return transcript.can_continue(source, state)

    def callers(self, env: Env, named: list[str]) -> Collection[str]:
        """Its commands are told only that it runs them. But it writes a call down before it runs it."""
        if named:
            return named
        try:
            directories = filter(os.path.isdir, AGENT.source_folders(env))
            paths = [source.path for directory in directories for source in AGENT.sources(directory)]
            latest = sorted(paths, key=os.path.getmtime, reverse=True)[:_WINDOWS]
            head = next(map(transcript.head, filter(transcript.is_calling_holdover, latest)), None)
        except OSError:
            return ()
        return [head.parent or head.id] if head else ()


READER = GeminiCliReader()
