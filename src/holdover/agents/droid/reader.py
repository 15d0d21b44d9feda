"""Droid's records as events."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.agents import jsonl
from holdover.agents.base import Head, Reader, Reading, Source
from holdover.agents.blocks import Blocks
from holdover.agents.tool_table import Call, Command, Delegate, Edit, Patch, Plan, Read, Row, ToolTable
from holdover.agents.values import failure_cause, mapping, mappings, string, text_of, todo_items, unix_time
from holdover.agents.wired import plain_json
from holdover.lazy import pattern
from holdover.model import Event, Kind

_EXIT = pattern(r"\[Process exited with code (-?\d{1,9})\]")
_FAILED = pattern(r"\AError: Command failed \(exit code: -?\d+\)")
_TODO = pattern(r"(?m)^\W*(?:\d+[.)]\s*)?\[(pending|in_progress|completed)\]\s*(.*\S)")
_OPTION = pattern(r"(?m)^\s*\[option\]\s*(.*\S)")
_CANCELLED = ("Request interrupted by user", "Request cancelled by user")
_BOOKKEEPING = ("session_end",)
# Why a turn ended. Any other reason is an error.
_NO_FAILURE = ("completed", "spec_handoff")
_CAUSES = {
    "cancelled": "cancelled",
    "permission_rejected": "cancelled",
    "process_exit": "cancelled",
    "model_usage_exhausted": "limit",
    "model_rate_limited": "limit",
}


def _questions(call: Call) -> list[Event]:
    """They come as one text, whose lines are marked `[question]`, `[topic]` and `[option]`."""
    parts = call.text("questionnaire").split("[question]")[1:]
    return [
        call.nth_event(n, "question", part.partition("\n")[0].strip(), options=_OPTION.findall(part))
        for n, part in enumerate(parts)
    ]


def _todos(state: object) -> list[dict[str, str]]:
    """Lines such as `1. [pending] Test it`. Older releases kept a list."""
    todos = state.get("todos") if isinstance(state, dict) else state
    if isinstance(todos, str):
        todos = [{"status": status, "content": text} for status, text in _TODO.findall(todos)]
    return todo_items(todos, "content")


def _command_result(text: str, *, failed: bool) -> Row:
    # The status is the last such line: the output may hold one too, and a reminder may follow.
    if codes := list(_EXIT.finditer(text)):
        return {"exit": int(codes[-1][1]), "output": _FAILED.sub("", text[: codes[-1].start()]).strip()}
    if text.startswith("Background process started"):
        return {"background": True}
    if not failed:
        return {"exit": 0, "output": text}
    has_run = any(words in text[:200] for words in ("timed out", "interrupted", "Command failed", "signal"))
    return {"stopped" if has_run else "declined": True, "output": text}


class Records(Blocks):
    tools = ToolTable(
        {
            "Execute": Command("command"),
            ("Create", "Edit", "MultiEdit"): Edit("file_path"),
            "ApplyPatch": Patch("input", "patch"),
            "Read": Read("file_path"),
            "AskUser": _questions,
            "ExitSpecMode": Plan("plan"),
            "Task": Delegate("description"),
            "TodoWrite": lambda _: [],  # a `todo_state` follows if the call is accepted
        }
    )

    def convert(self, row: Row) -> Iterator[Event]:
        time = self.state["time"] = unix_time(row.get("timestamp")) or self.state.get("time", 0.0)
        key = string(row.get("id")) or f"{self.reading.head.id}:{self.state['line']}"
        for event in filter(self.reading.counts, self._record(row, key, time)):
            self.state["last"] = event.kind
            yield event

    def _record(self, row: Row, key: str, time: float) -> Iterator[Event]:
        kind = row.get("type")
        if kind == "message":
            yield from self._visible(row["message"], key, time)
        elif kind == "session_start":
            title = string(row.get("sessionTitle") or row.get("title"))
            if title != "New Session":
                self.reading.facts["named" if row.get("isSessionTitleManuallySet") else "title"] = title
            self.reading.facts["continues"] = string(row.get("parent"))
        elif kind == "todo_state":
            yield Event("plan", key, time, data={"items": _todos(row.get("todos"))})
        elif kind == "compaction_state":
            yield Event("summary", key, time, string(row.get("summaryText")))
        elif kind == "agent_turn_outcome":
            reason = string(row.get("reason"))
            if reason not in _NO_FAILURE and self.state.get("last") != "failure":
                cause = _CAUSES.get(reason, "error")
                yield Event("failure", key, time, reason.replace("_", " "), {"cause": cause})
        elif kind not in _BOOKKEEPING:
            self.reading.note_unknown(kind)

    def _visible(self, message: Row, key: str, time: float) -> Iterator[Event]:
        """What only the model sees is injected context. What only the user sees is a log or a notice."""
        text = text_of(message.get("content")).strip()
        if text in _CANCELLED:
            yield Event("failure", key, time, text, {"cause": "cancelled"})
        elif message.get("visibility") not in ("llm_only", "user_only"):
            yield from self.message(message, key, time)
        elif message["visibility"] == "user_only" and failure_cause(text) == "limit":
            yield Event("failure", key, time, text, {"cause": "limit"})

    def outcome(self, result: Row, kind: Kind, key: str, number: int) -> Row:
        text, failed = text_of(result.get("content")), bool(result.get("is_error"))
        if kind == "command":
            return _command_result(text, failed=failed)
        if kind == "question":
            answers = [part.partition("\n")[0].strip() for part in text.split("[answer]")[1:]]
            return {"declined": True} if failed else {"answer": answers[number] if answers[number:] else text}
        if kind == "plan":
            return {"status": "rejected" if failed else "approved"}
        if kind == "edit":
            return {"ok": not failed and mapping(text).get("success") is not False}
        return super().outcome(result, kind, key, number)


def is_scripted(path: str) -> bool:
    tags = plain_json(path.removesuffix(".jsonl") + ".settings.json").get("tags")
    return any(tag.get("name") == "exec" for tag in mappings(tags))


def _header(path: str) -> Row:
    return next((row for row in jsonl.first_records(path, 1) if row.get("type") == "session_start"), {})


class DroidReader(Reader):
    def sources_at(self, path: str) -> list[Source]:
        return [Source.of_file(path)] if path.endswith(".jsonl") and "id" in _header(path) else []

    def head(self, source: Source) -> Head | None:
        header = _header(source.path)
        if not header and not any("message" in row for row in jsonl.first_records(source.path, 20)):
            return None
        return Head(
            id=string(header.get("id")) or os.path.basename(source.path).removesuffix(".jsonl"),
            cwd=string(header.get("lastCwd") or header.get("cwd")) or None,
            last=jsonl.last_time(source.path),
            parent=string(header.get("callingSessionId")) or None,
            headless=is_scripted(source.path),
        )

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        return jsonl.events(source, reading, Records(reading).convert)

    def can_continue(self, source: Source, state: Row) -> bool:
        return jsonl.has_only_grown(source, state)


READER = DroidReader()
