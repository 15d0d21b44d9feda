"""Hermes' messages as events."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from holdover.agents import open_sessions
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.hermes import compression, database, databases, typed
from holdover.agents.hermes.tools import Tools, parse_result
from holdover.agents.jsonl import MISSHAPEN
from holdover.agents.sqlite import ask_each, open_readonly, or_null, select
from holdover.agents.values import failure_cause, mapping, mappings, string, unix_time
from holdover.model import Event

Row = dict[str, Any]

_BACKGROUND = "[IMPORTANT: Background process "
_STEERED = "[OUT-OF-BAND USER MESSAGE"
_STEERED_END = "[/OUT-OF-BAND USER MESSAGE]"
_FAILED = (
    "API call failed after",
    "I apologize, but I encountered",
    "Error during OpenAI-compatible API call",
)
_READ = ("id", "role", "content", "tool_calls", "tool_call_id", "timestamp", "finish_reason", "observed")
# Releases after 0.19 give a `display_kind` to each row in the user's role that is not a plain prompt.
_TYPED_KINDS = ("skill_invocation", "steer")
_HERMES_KINDS = (
    *("hidden", "auto_continue", "content_refused", "model_switch", "personality_switch"),
    *("async_delegation_complete", "process_complete", "internal_notification"),
)
_UNFINISHED = ("tool_calls", "length", "incomplete", "verification_required")


class Converter:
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
            yield from (
                () if row.get("observed") else self._user(text, string(row.get("display_kind")), key, time)
            )
        elif role == "assistant":
            yield from self._assistant(row, key, time)
        elif role == "tool":
            yield from self.tools.result(str(row.get("tool_call_id")), text, time)
            if said := _steering(text):
                yield Event("prompt", key, time, said, {"mid_turn": True})
        elif role not in ("session_meta", "system"):
            self.reading.note_unknown(role)

    def _user(self, text: str, kind: str, key: str, time: float) -> Iterator[Event]:
        is_steering = text.startswith(_STEERED) and text.endswith(_STEERED_END)
        text, pasted = typed.split(_unframed(text) if is_steering else text)
        if text.startswith(_BACKGROUND):
            yield from self.tools.notification(text.removeprefix(_BACKGROUND), time)
        elif kind and kind not in _TYPED_KINDS:
            if kind not in _HERMES_KINDS:
                self.reading.note_unknown(f"user {kind}")
        elif text.startswith(typed.SKILL):
            if instruction := typed.instruction(text):
                yield Event("prompt", key, time, instruction)
            else:
                name = text.removeprefix(typed.SKILL).partition(" skill")[0].strip('"')
                yield Event("tool", key, time, f"/{name}", {"request": True})
        elif (text or pasted) and not text.startswith(typed.INJECTED):
            data: Row = {"pasted": pasted} if pasted else {}
            yield Event("prompt", key, time, text, {**data, "mid_turn": True} if is_steering else data)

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


def _steering(result: str) -> str:
    """What the user typed during a tool call is put after its result.

    It counts only after a JSON result, where no file or page that the tool read can have put it.
    """
    if not result.endswith(_STEERED_END):
        return ""
    parsed, after = parse_result(result)
    return _unframed(after) if parsed else ""


def _unframed(text: str) -> str:
    return text.partition(_STEERED)[2].partition("\n")[2].removesuffix(_STEERED_END).strip()


def _database_events(source: Source, reading: Reading) -> Iterator[Event]:
    state = reading.state

    def rows(db: Connection, ids: list[int]) -> Iterator[Row]:
        sql = f"SELECT {or_null(db, 'messages', *_READ, 'display_kind')} FROM messages WHERE id = ?"
        for number in ids:
            yield from select(db, sql, number)
            state.update(last=number, count=state.get("count", 0) + 1)

    with open_readonly(source.path, database.TABLES) as db:
        conversation, messages = database.conversation_of(db, source)
        reading.facts.update(conversation.facts(source.path))
        # Ids first: sorting whole rows would hold the conversation in memory.
        found = db.execute(f"SELECT id {messages} AND id > ?", (*conversation.ids, state.get("last", -1)))
        yield from Converter(reading).events(rows(db, sorted(number for (number,) in found)))
        every = f"FROM messages WHERE session_id IN ({','.join('?' * len(conversation.ids))})"
        for (number,) in db.execute(
            f"SELECT id {every} EXCEPT SELECT id {messages}", [*conversation.ids] * 2
        ):
            yield Event("prompt", f"{reading.head.id}:{number}", 0.0, data={"undone": True}, amends=True)


def _snapshot_load(path: str) -> Row:
    """The JSON file that older releases wrote for each session, beside the database."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        start = file.read(2000)
        found = mapping(start + file.read()) if '"session_start"' in start else {}
    if not (string(found.get("session_id")) and isinstance(found.get("messages"), list)):
        return {}
    cwd = found.get("cwd") or mapping(found.get("model_config")).get("cwd")
    return {**found, "id": found["session_id"], "source": found.get("platform"), "cwd": cwd}


def _snapshot_home(path: str) -> str:
    return os.path.dirname(os.path.dirname(path))


def _snapshot_sources_at(path: str) -> Iterator[Source]:
    if session := _snapshot_load(path):
        fuller = os.path.join(_snapshot_home(path), "state.db")
        if not (os.path.isfile(fuller) and database.identify_in(fuller, session["id"])):
            yield Source.of_file(path)


def _snapshot_time(value: object) -> float:
    """These times are local, unless they say otherwise."""
    try:
        return unix_time(datetime.fromisoformat(string(value)).timestamp())
    except (ValueError, OverflowError, OSError):
        return 0.0


def _snapshot_head(source: Source) -> Head | None:
    if not (session := _snapshot_load(source.path)):
        return None
    return Head(
        id=session["id"],
        cwd=database.described(session)[0],
        last=_snapshot_time(session.get("last_updated")) or os.path.getmtime(source.path),
        headless=database.is_scripted(session),
    )


def _snapshot_events(source: Source, reading: Reading) -> Iterator[Event]:
    if not (session := _snapshot_load(source.path)):
        raise OSError("it no longer holds a session")
    reading.facts["first_branch"] = database.described(session)[1]
    reading.facts["chat"] = database.chat({**session, "cwd": None}, _snapshot_home(source.path))
    rows = [{**row, "id": number} for number, row in enumerate(mappings(session["messages"]))]
    for row in rows:  # only the session's start and end are recorded
        row["timestamp"] = (
            reading.head.last if row is rows[-1] else _snapshot_time(session.get("session_start"))
        )
    return Converter(reading).events(rows, copied=False)


class HermesReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(".json"):
            return _snapshot_sources_at(path)
        return database.sources(path) if database.is_ours(path) else ()

    def head(self, source: Source) -> Head | None:
        return database.head(source) if source.name else _snapshot_head(source)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        return _database_events(source, reading) if source.name else _snapshot_events(source, reading)

    def sources(self, directory: str) -> Iterable[Source]:
        return database.sources(directory)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        return bool(source.name) and database.has_only_grown(source, state)

    def running(self, env: Env) -> Collection[str]:
        """Only the CLI's sessions: a gateway keeps every chat open, however long it has been idle."""

        def is_cli(words: list[str]) -> bool:
            first, *rest = map(open_sessions.program, words[:2])
            named = first == "hermes" or (first.startswith("python") and rest == ["hermes"])
            return named and "gateway" not in words

        def candidates(_: list[str], started: float) -> Iterator[tuple[str, str | None, float]]:
            for heads in ask_each(databases(env), database.unended, started):
                yield from ((head.id, head.cwd, head.last) for head in heads)

        return open_sessions.find(is_cli, candidates)

    def callers(self, env: Env, named: list[str]) -> Collection[str]:
        return [(database.identify(env, given) or (given,))[0] for given in named]

    def chat_of(self, env: Env, session: str) -> str | None:
        """A session that a sound database lacks may be anyone's. Without one, the gateway's key tells."""
        answers = database.identities(env, session)
        if found := next(filter(None, answers), None):
            return found[1]
        return f"unknown:{session}" if answers else env.get("HERMES_SESSION_KEY") or None


READER = HermesReader()
