"""Kimi Code's records as events. Those of `context.*` say all; `agent.*` and `turn.prompt` repeat them."""

from __future__ import annotations

import html
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from holdover.agents import jsonl, prompts
from holdover.agents.base import Head, Reader, Reading, Source, subfolders
from holdover.agents.kimi_code import tools
from holdover.agents.tool_table import Call, Pending
from holdover.agents.values import (
    between,
    failure_cause,
    integer,
    mapping,
    string,
    text_of,
    todo_items,
    unix_time,
)
from holdover.agents.wired import lookup, plain_json
from holdover.model import Event

Row = dict[str, Any]

# By the first word of a record's type.
_BOOKKEEPING = (
    *("metadata", "agent", "runtime", "profile", "config", "permission", "plugin", "llm", "mcp", "tools"),
    *("usage", "token_counting", "file_history", "prompt", "turn", "task", "interaction", "full_compaction"),
    *("plan", "plan_mode", "swarm_mode", "tower_mode", "goal", "cron", "forked", "interruptionReminder"),
    "subagent",
)
_UNDO = b'"context.undo"'


def _about(path: str) -> Row:
    """The state.json of the session that a wire.jsonl belongs to."""
    return plain_json(os.path.normpath(os.path.join(path, "..", "..", "..", "state.json")))


def _is_scripted(about: Row) -> bool:
    """Only `kimi -p` notes neither."""
    return not (about.get("title") or about.get("lastPrompt"))


def _is_users(origin: Row) -> bool:
    return origin.get("kind", "user") == "user" or origin.get("trigger") == "user-slash"


def _holds_an_undo(path: str, offset: int = 0) -> bool:
    with jsonl.open_bytes(path) as file:
        file.seek(offset)
        return any(_UNDO in line for line in iter(partial(file.readline, jsonl.MAX_RECORD), b""))


def _undone_lines(source: Source, head: Head) -> list[range]:
    """`/undo` appends how many of the user's latest turns it takes back."""
    reading, turns, undone = Reading(head), [], []
    for row in jsonl.records(source, reading) if _holds_an_undo(source.path) else ():
        line, origin = reading.state["line"], mapping(lookup(row, "message", "origin"))
        if row.get("type") == "context.append_message" and lookup(row, "message", "role") == "user":
            if _is_users(origin) and not origin.get("inTurn"):
                turns.append(line)
        elif row.get("type") == "context.undo" and 0 < (count := integer(row.get("count")) or 0) <= len(
            turns
        ):
            undone.append(range(turns[-count], line))
            del turns[-count:]
    return undone


class Converter:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.reading = reading
        self.state = reading.state
        self.pending = Pending(self.state)
        self.undone = [] if "line" in self.state else _undone_lines(source, reading.head)

    def convert(self, row: Row) -> Iterator[Event]:
        line = self.state["line"]
        time = self.state["time"] = unix_time(row.get("time")) or self.state.get("time", 0.0)
        if row.get("type") == "context.undo" and not any(line == each.stop for each in self.undone):
            self.state["unforeseen"] = True  # written since the look ahead: the next pass starts afresh
        for event in self._record(row, f"{time}:{line}", time):
            if self.reading.counts(event, undone=any(line in each for each in self.undone)):
                yield event

    def _record(self, row: Row, key: str, time: float) -> Iterator[Event]:
        kind = string(row.get("type"))
        if kind == "context.append_loop_event":
            yield from self._step(row["event"], string(row["event"].get("uuid")) or key, time)
        elif kind == "context.append_message":
            yield from self._message(row["message"], string(row["message"].get("id")) or key, time)
        elif kind == "context.apply_compaction":
            yield Event("summary", key, time, text_of(row.get("summary")))
        elif kind == "tools.update_store" and row.get("key") == "todo":
            yield Event("plan", key, time, data={"items": todo_items(row.get("value"), "title")})
        elif kind == "turn.ended" and row.get("reason") == "cancelled":
            yield Event("failure", key, time, "Cancelled", {"cause": "cancelled"})
        elif kind == "turn.ended" and row.get("reason") == "failed":
            said = string(lookup(row, "error", "message"))
            yield Event(
                "failure", key, time, said, {"cause": failure_cause(said, lookup(row, "error", "code"))}
            )
        elif kind.partition(".")[0] not in _BOOKKEEPING and not kind.startswith(
            ("context.undo", "context.clear")
        ):
            self.reading.note_unknown(kind)

    def _message(self, message: Row, key: str, time: float) -> Iterator[Event]:
        origin, text = mapping(message.get("origin")), text_of(message.get("content")).strip()
        if origin.get("kind") == "shell_command" and origin.get("phase") == "input":
            self.state["typed"] = key
            command = html.unescape(between(text, "bash-input"))
            yield Event("command", key, time, command, {"user": True, "cwd": self.reading.head.cwd})
        elif origin.get("kind") == "shell_command" and (typed := self.state.pop("typed", None)):
            output = html.unescape("\n".join([between(text, "bash-stdout"), between(text, "bash-stderr")]))
            yield Event("command", typed, time, data={"ended": True, "output": output.strip()}, amends=True)
        elif origin.get("trigger") == "user-slash":
            name = string(origin.get("skillName") or origin.get("commandName"))
            yield prompts.command(
                key, time, f"/{name}", string(origin.get("skillArgs") or origin.get("commandArgs"))
            )
        elif message.get("role") == "user" and _is_users(origin):
            yield Event("prompt", key, time, text or "[image]", {"mid_turn": bool(origin.get("inTurn"))})

    def _step(self, step: Row, key: str, time: float) -> Iterator[Event]:
        kind, call_id = step.get("type"), string(step.get("toolCallId"))
        if kind == "content.part":
            if text := string(step["part"].get("text")).strip():
                self.state["reply"] = key
                yield Event("reply", key, time, text, {"final": False})
        elif kind == "tool.call":
            name = string(step.get("name"))
            arguments = mapping(step.get("display" if name == "ExitPlanMode" else "args"))
            events = tools.TOOLS.events(Call(name, arguments, key, time, self.reading.head.cwd))
            self.pending.add(call_id, events)
            yield from events
        elif kind == "tool.result":
            yield from self.pending.finish(call_id, time, partial(tools.outcome, mapping(step.get("result"))))
        elif kind in ("step.begin", "step.end"):
            if (reply := self.state.pop("reply", None)) and step.get("finishReason") == "end_turn":
                yield Event("reply", reply, time, data={"final": True}, amends=True)
        else:
            self.reading.note_unknown(f"step {kind}")


class KimiReader(Reader):
    def sources(self, directory: str) -> Iterable[Source]:
        for session in subfolders(directory):
            with suppress(FileNotFoundError):
                yield Source.of_file(os.path.join(session, "agents", "main", "wire.jsonl"))

    def sources_at(self, path: str) -> Iterable[Source]:
        return [Source.of_file(path)] if os.path.basename(path) == "wire.jsonl" and _about(path) else []

    def head(self, source: Source) -> Head | None:
        if not (about := _about(source.path)):
            if any(row.get("type") == "turn.prompt" for row in jsonl.first_records(source.path)):
                raise OSError("its session's state.json, which names the folder, is missing or damaged")
            return None
        above, agent = os.path.split(os.path.dirname(source.path))
        session = os.path.basename(os.path.dirname(above))
        cwd, last = string(about.get("cwd") or about.get("workDir")) or None, os.path.getmtime(source.path)
        if agent != "main":
            return Head(f"{session}:{agent}", cwd, last, parent=session)
        return Head(session, cwd, last, headless=_is_scripted(about))

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        if not reading.head.parent and (about := _about(source.path)):
            reading.facts.update(headless=_is_scripted(about), continues=string(about.get("forkedFrom")))
            if about.get("titleKind") != "replaceable":  # which is only the first prompt
                reading.facts["named" if about.get("isCustomTitle") else "title"] = string(about.get("title"))
        return jsonl.events(source, reading, Converter(source, reading).convert)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        has_grown = jsonl.has_only_grown(source, state) and not state.get("unforeseen")
        return has_grown and not _holds_an_undo(source.path, state["offset"])


READER = KimiReader()
