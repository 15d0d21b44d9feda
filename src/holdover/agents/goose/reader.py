"""Goose's messages as events. A compaction writes a session's rows anew, so no key comes from a row's id."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from holdover.agents import sqlite
from holdover.agents.base import Head, Reader, Reading, Source
from holdover.agents.goose import tools
from holdover.agents.jsonl import MISSHAPEN
from holdover.agents.tool_table import Call, Pending
from holdover.agents.values import failure_cause, json_list, mapping, string, text_of, unix_time
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

TABLES = ("sessions", "messages")
_OTHER_BLOCKS = (
    *("text", "image", "thinking", "redactedThinking", "reasoning", "systemNotification", "actionRequired"),
    *("toolConfirmationRequest", "frontendToolRequest"),
)
_SLASH_COMMAND = pattern(r"/[\w-]+(?:\s|$)")
_ERROR = "Ran into this error: "
_LISTING = """SELECT s.id, s.updated_at, count(*), max(m.id) FROM sessions s
    JOIN messages m ON m.session_id = s.id GROUP BY s.id"""


class Converter:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.pending = Pending(reading.state)
        self.hidden: Event | None = None  # the last message that only the model saw, as a summary

    def convert(self, row: Row) -> Iterator[Event]:
        blocks, seen = json_list(row["content_json"]), mapping(row["metadata_json"])
        if not blocks and row["content_json"] != "[]":
            raise ValueError("its content is no list of blocks")
        time = unix_time(row["created_timestamp"])
        text = text_of([block for block in blocks if block.get("type") == "text"]).strip()
        # Some providers give several messages one id, and older releases give none.
        own = row["message_id"] or self.reading.head.id
        key = f"{own}:{time}:{zlib.crc32(ascii(row['content_json']).encode())}"
        if seen.get("userVisible") is False:
            if row["role"] == "user":
                self.hidden = Event("summary", key, time, text)
            elif self.hidden and text.startswith("Your context was compacted"):
                yield self.hidden
            return
        yield from self._words(
            row["role"], blocks, text, key, time, told=seen.get("agentVisible") is not False
        )
        for number, block in enumerate(blocks):
            yield from self._block(block, f"{key}:{number}", time)

    def _words(
        self, role: str, blocks: list[Row], text: str, key: str, time: float, *, told: bool
    ) -> Iterator[Event]:
        """`told` is false for Goose's own commands and their answers, but also for all that was compacted."""
        kinds, state = {string(block.get("type")) for block in blocks}, self.reading.state
        answers_a_command = state.pop("command", False) and not told
        if role == "user" and not told and _SLASH_COMMAND.match(text):
            state["command"] = True
        elif role == "user" and (text or "image" in kinds):
            yield Event("prompt", key, time, text or "[image]")
        elif text.startswith(_ERROR):
            yield Event("failure", key, time, text.removeprefix(_ERROR), {"cause": failure_cause(text)})
        elif text and not answers_a_command:
            yield Event("reply", key, time, text, {"final": "toolRequest" not in kinds})

    def _block(self, block: Row, key: str, time: float) -> Iterator[Event]:
        kind, call_id = block.get("type"), string(block.get("id"))
        if kind == "toolRequest":
            if call := mapping(block["toolCall"].get("value")):  # else the model's call was not valid
                name, arguments = string(call.get("name")), mapping(call.get("arguments"))
                events = tools.TOOLS.events(Call(name, arguments, key, time, self.reading.head.cwd))
                self.pending.add(call_id, events)
                yield from events
        elif kind == "toolResponse":
            yield from self.pending.finish(call_id, time, partial(tools.outcome, block["toolResult"]))
        elif kind not in _OTHER_BLOCKS:
            self.reading.note_unknown(f"block {kind}")


class GooseReader(Reader):
    def sources(self, directory: str) -> Iterable[Source]:
        with sqlite.open_readonly(directory, TABLES) as db:
            rows = db.execute(_LISTING).fetchall() if sqlite.columns(db, "messages") else []
        return [
            Source(directory, f"{at}:{count}:{last}", 2000 * count, str(id)) for id, at, count, last in rows
        ]

    def sources_at(self, path: str) -> Iterable[Source]:
        if not sqlite.is_database(path):
            return []
        with sqlite.open_readonly(path, TABLES) as db:
            is_ours = "working_dir" in sqlite.columns(db, "sessions")
            is_ours = is_ours and "content_json" in sqlite.columns(db, "messages")
        return self.sources(path) if is_ours else []

    def _session(self, source: Source) -> Row:
        with sqlite.open_readonly(source.path, TABLES) as db:
            return next(sqlite.select(db, "SELECT * FROM sessions WHERE id = ?", source.name), {})

    def head(self, source: Source) -> Head | None:
        session = self._session(source)
        kind = session.get("session_type")
        if not session or kind == "hidden":  # `--no-session` asks for no record
            return None
        return Head(
            source.name,
            string(session.get("working_dir")) or None,
            unix_time(session.get("updated_at")),
            parent=(string(session.get("parent_session_id")) or None) if kind == "sub_agent" else None,
            headless=kind in ("scheduled", "sub_agent") or bool(session.get("schedule_id")),
        )

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        session, converter, state = self._session(source), Converter(reading), reading.state
        if (name := string(session.get("name"))) not in ("CLI Session", "New Chat"):
            reading.facts["named" if session.get("user_set_name") else "title"] = name
        with sqlite.open_readonly(source.path, TABLES) as db:
            optional = sqlite.or_null(db, "messages", "message_id", "metadata_json")
            sql = f"""SELECT id, role, content_json, created_timestamp, {optional} FROM messages
                WHERE session_id = ? AND id > ? ORDER BY id"""
            for row in sqlite.select(db, sql, source.name, state.get("row", 0)):
                state.update(row=row["id"], rows=state.get("rows", 0) + 1)
                try:
                    yield from filter(reading.counts, converter.convert(row))
                except MISSHAPEN:
                    reading.skip(None, "a message of an unexpected shape")

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        sql = "SELECT count(*) FROM messages WHERE session_id = ? AND id <= ?"
        with sqlite.open_readonly(source.path, TABLES) as db:
            return bool(db.execute(sql, (source.name, state.get("row"))).fetchone()[0] == state.get("rows"))


READER = GooseReader()
