"""Qwen Code's records as events."""

from __future__ import annotations

import glob
import os
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from holdover.agents import jsonl
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.pi.transcript import Branches, entries_after
from holdover.agents.qwen_code import AGENT, tools
from holdover.agents.qwen_code.tools import Row
from holdover.agents.tool_table import Pending
from holdover.agents.values import failure_cause, integer, mapping, mappings, string, texts, unix_time
from holdover.agents.wired import lookup, plain_json
from holdover.lazy import pattern
from holdover.model import Event
from holdover.system.processes import alive

# How the subtypes of the records that hold nothing of the work begin.
_BOOKKEEPING = (
    *("slash_command", "at_command", "attribution_", "file_history_", "background_task_", "parent_session"),
    *(
        "rewind",
        "agent_",
        "session_",
        "omni_recall",
        "branch_checkpoint",
        "goal_",
        "turn_result",
        "user_text_",
    ),
)
_ADDED = ("<qwen:", "\n--- Content from referenced files")  # the parts from here on were not typed
_AFTER_SUMMARY = "\n\nResume the prior task using the summary above"
_TAG = pattern(r"</?[a-z_]+>")


class Converter:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.reading = reading
        self.state = reading.state
        self.pending = Pending(self.state)
        is_rewound = "line" not in self.state and _has_a_rewind(source.path, 0)
        self.branches = Branches(partial(_tree, source)) if is_rewound else Branches()

    def convert(self, row: Row) -> Iterator[Event]:
        state, line = self.state, self.state["line"]
        key = string(row.get("uuid")) or f"{self.reading.head.id}:{line}"
        time = state["time"] = unix_time(row.get("timestamp")) or state.get("time", 0.0)
        state["cwd"] = string(row.get("cwd")) or state.get("cwd") or self.reading.head.cwd
        if branch := string(row.get("gitBranch")):
            self.reading.facts["branch"] = branch
        if row.get("subtype") == "rewind" and line not in self.branches.jumps:
            state["unforeseen"] = True  # written since the look ahead: the next pass starts afresh
        for event in self._record(row, key, time):
            if self.reading.counts(event, undone=self.branches.is_abandoned(line)):
                yield event

    def _record(self, row: Row, key: str, time: float) -> Iterator[Event]:
        kind, subtype = row.get("type"), string(row.get("subtype"))
        parts, payload = mappings(lookup(row, "message", "parts")), mapping(row.get("systemPayload"))
        if kind == "user":
            is_typed = subtype in ("", "mid_turn_user_message", "realtime_message")
            if (
                is_typed
                and row.get("provenance", "real_user") == "real_user"
                and (text := _typed(parts, payload))
            ):
                yield Event("prompt", key, time, text, {"mid_turn": subtype == "mid_turn_user_message"})
        elif kind == "assistant":
            calls = [part["functionCall"] for part in parts if "functionCall" in part]
            if text := "".join(texts([part for part in parts if not part.get("thought")])).strip():
                yield Event("reply", key, time, text, {"final": not calls})
            for number, call in enumerate(calls):
                events = tools.events(call, f"{key}:{number}", time, self.state["cwd"])
                self.pending.add(string(call.get("id")), events)
                yield from events
        elif kind == "tool_result":
            for result in (part["functionResponse"] for part in parts if "functionResponse" in part):
                outcome = partial(
                    tools.outcome, mapping(result.get("response")), mapping(row.get("toolCallResult"))
                )
                yield from self.pending.finish(string(result.get("id")), time, outcome)
        elif subtype == "chat_compression":
            summary = string(lookup(payload, "compressedHistory", 0, "parts", 0, "text"))
            # Without a summary, it has only cleared old tool results out of the history.
            if _AFTER_SUMMARY in summary or "<state_snapshot>" in summary:
                yield Event("summary", key, time, _TAG.sub("", summary.partition(_AFTER_SUMMARY)[0]).strip())
        elif subtype == "custom_title":
            fact = "title" if payload.get("titleSource") == "auto" else "named"
            self.reading.facts[fact] = string(payload.get("customTitle"))
        elif subtype == "ui_telemetry":
            told = mapping(payload.get("uiEvent"))
            is_a_turns = "########" in string(told.get("prompt_id")) and not told.get("subagent_name")
            if told.get("event.name") == "qwen-code.api_error" and is_a_turns:
                reason = string(told.get("error_message"))
                yield Event(
                    "failure", key, time, reason, {"cause": failure_cause(reason, told.get("status_code"))}
                )
        elif not subtype.startswith(_BOOKKEEPING):
            self.reading.note_unknown(f"{kind} {subtype}".strip())


def _typed(parts: list[Row], payload: Row) -> str:
    if shown := string(payload.get("displayText")).strip():
        return shown
    typed = []
    for text in texts(parts):
        if text.startswith(_ADDED):
            break
        typed.append(text)
    return "\n".join(typed).strip() or ("[image]" if any("inlineData" in part for part in parts) else "")


def _has_a_rewind(path: str, offset: int) -> bool:
    with jsonl.open_bytes(path) as file:
        file.seek(offset)
        return any(b'"rewind"' in line for line in iter(lambda: file.readline(2**20), b""))


def _tree(source: Source) -> Iterator[tuple[int, Row]]:
    """The records as `Branches` takes them. Only a rewind leaves the line."""
    for line, row in entries_after(source, {}):
        jump = {"parentId": row.get("parentUuid")} if row.get("subtype") == "rewind" else {}
        yield line, {"id": row.get("uuid"), **jump}


class QwenReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        rows = jsonl.first_records(path, 20) if path.endswith(".jsonl") else ()
        # Claude Code's records have the same keys, but no parts.
        is_ours = any("parentUuid" in row and lookup(row, "message", "parts") for row in rows)
        return [Source.of_file(path)] if is_ours else []

    def head(self, source: Source) -> Head | None:
        for row in jsonl.first_records(source.path, 20):
            if session := string(row.get("sessionId")):
                cwd, last = string(row.get("cwd")) or None, jsonl.last_time(source.path)
                if row.get("isSidechain"):
                    return Head(
                        os.path.basename(source.path).removesuffix(".jsonl"), cwd, last, parent=session
                    )
                return Head(session, cwd, last)
        return None

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        return jsonl.events(source, reading, Converter(source, reading).convert)

    def can_continue(self, source: Source, state: Row) -> bool:
        has_grown = jsonl.has_only_grown(source, state) and not state.get("unforeseen")
        return has_grown and not _has_a_rewind(source.path, state["offset"])

    def running(self, env: Env) -> Collection[str]:
        """Its UI leaves a marker, which outlasts it."""
        ids = set()
        for chats in AGENT.source_folders(env):
            for path in glob.iglob(os.path.join(glob.escape(chats), "*.runtime.json")):
                marker = plain_json(path)
                if alive(integer(marker.get("pid")) or 0, unix_time(marker.get("started_at"))):
                    ids.add(string(marker.get("session_id")))
        return ids


READER = QwenReader()
