"""pi's entries as events. OpenClaw writes the same ones, and extends this reader."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from holdover import agents
from holdover.agents import jsonl
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.pi import root, transcript
from holdover.agents.pi.tools import Tools
from holdover.agents.templates import in_folders
from holdover.agents.values import failure_cause, integer, mappings, string, text_of, unix_time
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_BOOKKEEPING = (
    *("model_change", "thinking_level_change", "label", "custom", "custom_message", "usage", "context_edit"),
    *("leaf", "reset"),
)
_UNSPOKEN_ROLES = ("system", "custom", "hookMessage", "branchSummary", "compactionSummary")
_SKILL = pattern(r'(?s)<skill name="([^"\n]{1,200})" location=.*?\n</skill>(.*)')
_FILES = pattern(r'(?s)(?:<file name="[^"\n]{1,4096}">.*?</file>\s*)+')
_FINAL = {"stop": True, "toolUse": False, "aborted": False, "error": False}


class Converter:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.state = reading.state
        self.branches = transcript.Branches()
        self.tools = Tools(self.state, reading.head.cwd)

    def events(self, source: Source) -> Iterator[Event]:
        if "line" not in self.state:
            self.branches = transcript.Branches(lambda: transcript.entries_after(source, {}))
        return jsonl.events(source, self.reading, lambda row: self.convert(self.state["line"], row))

    def convert(self, line: int, row: Row) -> Iterator[Event]:
        state = self.state
        if transcript.jump(row, state) is not None and line not in self.branches.jumps:
            state["unforeseen"] = True  # written since the look ahead: the next pass starts afresh
        time = state["time"] = unix_time(row.get("timestamp")) or state.get("time", 0.0)
        abandoned = self.branches.is_abandoned(line) or transcript.is_beside(row)
        for event in self._entry(row, self._key(line, row), time):
            if self.reading.counts(event, undone=abandoned):
                yield event

    def _key(self, line: int, row: Row) -> str:
        """A fork copies both id and time. The id alone is too short to be unique, and old files have none."""
        if not (stamp := row.get("timestamp")):
            return f"{self.reading.head.id}:{row.get('id') or line}"
        return f"{stamp}:{row.get('id') or zlib.crc32(ascii(row).encode())}"

    def _entry(self, row: Row, key: str, time: float) -> Iterator[Event]:
        kind = row.get("type")
        if kind == "message":
            yield from self.message(row["message"], key, time)
        elif kind == "compaction":
            yield Event("summary", key, time, string(row.get("summary")))
        elif kind == "branch_summary":  # of what was given up, so not where the work stands
            yield Event("tool", key, time, "branch summary", {"output": row.get("summary"), "aside": True})
        elif kind == "session_info":
            self.reading.facts["named"] = string(row.get("name"))
        elif kind == "session":
            self.header(row)
        elif kind not in _BOOKKEEPING:
            self.reading.note_unknown(kind)

    def header(self, row: Row) -> None:
        parent = string(row.get("parentSession") or row.get("branchedFrom"))
        self.reading.facts["continues"] = transcript.id_in_name(parent)

    def message(self, message: Row, key: str, time: float) -> Iterator[Event]:
        role = message.get("role")
        if role == "user":
            if text := self.typed(message):
                yield Event("prompt", key, time, text, {"mid_turn": self.state.get("working", False)})
        elif role == "assistant":
            self.state["working"] = False
            yield from self._assistant(message, key, time)
        elif role == "toolResult":
            self.state["working"] = True
            yield from self.tools.result(message, time)
        elif role == "bashExecution":
            data = {"user": True, "cwd": self.tools.cwd, "exit": integer(message.get("exitCode"))}
            if not message.get("excludeFromContext"):  # `!!`: the user kept the output from the model
                data["output"] = string(message.get("output"))
            yield Event("command", key, time, string(message.get("command")), data)
        elif role not in _UNSPOKEN_ROLES:
            self.reading.note_unknown(f"message {role}")

    def typed(self, message: Row) -> str:
        """What a person wrote, without the skill or the files that were put before it."""
        content = message.get("content")
        text = text_of(content).strip()
        if text.startswith("<"):
            if skill := _SKILL.match(text):
                text = skill[2].strip() or f"/skill:{skill[1]}"
            elif attached := _FILES.match(text):
                text = text[attached.end() :] or "[file]"
        return text or ("[image]" if any(block.get("type") == "image" for block in mappings(content)) else "")

    def _assistant(self, message: Row, key: str, time: float) -> Iterator[Event]:
        content, stop = message.get("content"), string(message.get("stopReason"))
        calls = [block for block in mappings(content) if block.get("type") == "toolCall"]
        if text := text_of(content).strip():
            yield Event("reply", key, time, text, {"final": False if calls else _FINAL.get(stop)})
        reason = string(message.get("errorMessage"))
        if stop == "aborted":
            yield Event("failure", f"{key}:end", time, reason or "Aborted", {"cause": "cancelled"})
        elif stop == "error":
            yield Event("failure", f"{key}:end", time, reason, {"cause": failure_cause(reason)})
        else:  # the calls in a message that broke off are never run
            for index, block in enumerate(calls):
                yield from self.tools.call(block, f"{key}:{index}", time)


class PiReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        if not path.endswith(".jsonl") or not transcript.header(path):
            return []
        is_openclaws = any(agents.load("openclaw").reader.sources_at(path))  # it writes the same format
        return [] if is_openclaws else [Source.of_file(path)]

    def head(self, source: Source) -> Head | None:
        return transcript.head(source.path)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        return Converter(reading).events(source)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        return transcript.can_continue(source, state)

    def templates(self, env: Env, cwd: str | None) -> Iterable[tuple[str, str]]:
        folders = [root(env), os.path.join(cwd, ".pi")] if cwd else [root(env)]
        return in_folders(os.path.join(each, "prompts") for each in folders)


READER = PiReader()
