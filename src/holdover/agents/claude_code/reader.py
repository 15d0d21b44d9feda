"""Claude Code's records as events."""

from __future__ import annotations

import os
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from holdover.agents import jsonl, prompts
from holdover.agents.base import Head, Reader, Reading, Source
from holdover.agents.claude_code import rewinds, tools, typed
from holdover.agents.values import (
    between,
    failure_cause,
    mapping,
    mappings,
    string,
    text_of,
    texts,
    unix_time,
)
from holdover.model import Event
from holdover.system.paths import within

Row = dict[str, Any]

_BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting api-request api-request-blob api-request-route api-request-shape
    atis-latch bridge-session call-started cost-state declined-call file-history-delta file-history-snapshot
    last-prompt mode permission-mode pr-link tag tools-used worktree-state""".split()  # noqa: SIM905
)
_RECENT_ROWS = 30


def _as_subagents(event: Event) -> Event:
    event.data["sub"] = True
    return event


class Converter:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.state = reading.state
        self.facts = reading.facts
        self.calls: dict[str, Any] = self.state.setdefault("calls", {})
        self.recent: list[str] = self.state.setdefault("recent", [])
        self.is_subagent = reading.head.parent is not None

    def convert(self, row: Row) -> Iterable[Event]:
        if bisect_right(self.state.get("undone", ()), self.state["line"]) % 2:
            return (event for event in self._row(row) if self.reading.counts(event, undone=True))
        return self._row(row)

    def _row(self, row: Row) -> Iterable[Event]:
        kind = row.get("type")
        if kind in ("user", "assistant", "system", "attachment"):
            return self._message(row, bool(row.get("isSidechain")) or self.is_subagent)
        if kind == "queue-operation":
            return self._queue(row)
        if kind == "progress":
            # Some releases repeat a subagent's rows here; their keys match those in its own file.
            inner = mapping(mapping(row.get("data")).get("message"))
            if inner.get("uuid") and inner.get("type") in ("user", "assistant"):
                return (e for e in self._message(inner, True) if e.kind in ("edit", "command"))
        elif kind == "relocated":
            # After /cd, and on entering or leaving a worktree. It is repeated with the other bookkeeping.
            if (folder := string(row.get("relocatedCwd"))) != self.state.get("relocated"):
                self.state["relocated"] = self.state["moved_to"] = folder
        elif kind == "ai-title":
            self.facts["title"] = string(row.get("aiTitle"))
        elif kind == "custom-title":
            self.facts["named"] = string(row.get("customTitle"))
        elif kind == "summary":
            # Old releases also file here the titles of other sessions.
            if string(row.get("leafUuid"))[:13] in self.recent:
                self.facts["title"] = string(row.get("summary"))
        elif kind not in _BOOKKEEPING:
            self.reading.note_unknown(kind)
        return ()

    def _place(self, row: Row) -> tuple[str, float]:
        """A row's key and time."""
        state = self.state
        state["time"] = time = unix_time(row.get("timestamp")) or state.get("time", 0.0)
        return string(row.get("uuid")) or f"{self.reading.head.id}:{state['line']}", time

    def _message(self, row: Row, sidechain: bool) -> Iterable[Event]:
        key, time = self._place(row)
        if cwd := string(row.get("cwd")):
            self.state["cwd"] = cwd
        if not sidechain:
            del self.recent[:-_RECENT_ROWS]
            self.recent.append(key[:13])
            if (branch := string(row.get("gitBranch"))) and branch != "HEAD":
                self.facts["branch"] = branch
            if row.get("entrypoint"):
                self.facts["headless"] = typed.follow(self.state.setdefault("behind", {}), row)
        kind = row["type"]
        if kind == "assistant":
            found = self._assistant(row, key, time)
        elif kind == "user":
            found = self._user(row, key, time, sidechain)
        elif sidechain:
            return ()
        elif kind == "system":
            found = self._system(row, key, time)
        else:
            found = self._attachment(mapping(row.get("attachment")), key, time)
        if sidechain:
            return map(_as_subagents, found)
        return map(self._announcing, found) if cwd and self.state.get("moved_to") else found

    def _announcing(self, event: Event) -> Event:
        """The first event in the folder that it has moved to."""
        if within(self.state["cwd"], self.state.get("moved_to", "")):
            event.data["moved_to"] = self.state.pop("moved_to")
        return event

    def _assistant(self, row: Row, key: str, time: float) -> Iterator[Event]:
        message = row["message"]
        content = message.get("content")
        if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            text = text_of(content)
            if row.get("isApiErrorMessage") or row.get("error") or text.startswith("API Error"):
                cause = failure_cause(row.get("error"), row.get("apiErrorStatus"), text)
                yield Event("failure", key, time, text, {"cause": cause})
            elif failure_cause(text) == "limit":
                yield Event("failure", key, time, text, {"cause": "limit"})
            return
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else mappings(content)
        for index, block in enumerate(blocks):
            if block.get("type") == "tool_use":
                self.state.pop("reply", None)
                yield from tools.call(block, f"{key}:{index}", time, self.state.get("cwd"), self.calls)
            elif block.get("type") == "text" and (text := string(block.get("text")).strip()):
                stop = message.get("stop_reason")
                data = {"final": stop not in ("tool_use", "max_tokens", "pause_turn")} if stop else {}
                if text != "(no content)":
                    yield Event("reply", f"{key}:{index}", time, text, data)
                    if not row.get("isSidechain"):
                        self.state["reply"] = None if stop else f"{key}:{index}"

    def _system(self, row: Row, key: str, time: float) -> Iterator[Event]:
        subtype = row.get("subtype")
        if subtype in ("turn_duration", "stop_hook_summary"):
            # Older releases record no stop reason, so this is the only sign that a reply closed its turn.
            if reply := self.state.pop("reply", None):
                yield Event("reply", reply, time, data={"final": True}, amends=True)
        elif subtype == "away_summary":
            recap = string(row.get("content")).partition("(disable recaps")[0].strip()
            yield Event("summary", key, time, recap, {"recap": True})

    def _attachment(self, attachment: Row, key: str, time: float) -> Iterator[Event]:
        if attachment.get("type") != "queued_command":
            return
        if attachment.get("commandMode") == "task-notification":  # it came while the agent was at work
            yield from tools.job_ended(text_of(attachment.get("prompt")), time, self.calls)
        if attachment.get("isMeta"):
            return
        origin = mapping(attachment.get("origin")).get("kind", "human")
        if origin == "human" and attachment.get("commandMode", "prompt") == "prompt":
            yield from self._mid_turn(text_of(attachment.get("prompt")), key, time, "attachment")

    def _queue(self, row: Row) -> Iterator[Event]:
        """What is typed mid-turn is queued, then removed into that turn or dequeued as a new prompt."""
        queue: list[list[Any]] = self.state.setdefault("queue", [])
        operation, content = row.get("operation"), text_of(row.get("content"))
        key, time = self._place(row)
        if operation == "enqueue":
            queue[:] = [
                *queue[-19:],
                ["" if content.startswith('{"task_id"') else typed.words(content), time],
            ]
        elif operation == "popAll":
            queue.clear()
        elif queue:
            text, typed_at = queue.pop(next((n for n, item in enumerate(queue) if item[0] == content), 0))
            # Releases that give a reason also write an attachment, which says who sent the text.
            if operation == "remove" and "reason" not in row:
                yield from self._mid_turn(text, key, typed_at, "queue")

    def _mid_turn(self, text: str, key: str, time: float, via: str) -> Iterator[Event]:
        text = typed.words(text)
        if not text or typed.is_slash_command(text):
            return
        # Some releases record it both ways. Queued text may have been redacted since, so compare its start.
        mark = zlib.crc32(text[:12].encode(errors="replace"))
        others: list[list[Any]] = self.state.setdefault("mid_turn", [])
        if twin := next((other for other in others if other[0] == mark and other[1] != via), None):
            others.remove(twin)
            return
        others[:] = [*others[-9:], [mark, via]]
        yield Event("prompt", key, time, text, {"mid_turn": True})

    def _user(self, row: Row, key: str, time: float, sidechain: bool) -> Iterator[Event]:
        content = row["message"]["content"]
        results = [block for block in mappings(content) if block.get("type") == "tool_result"]
        for index, block in enumerate(results):
            yield from tools.result(block, row, f"{key}:{index}", time, self.calls)
        blocks = texts(content)
        if sidechain or not (blocks or (content and not results)):
            return
        text = "\n".join(blocks).strip()
        slash = self.state.pop("slash", None)
        if text.startswith("[Request interrupted by user"):
            yield Event("failure", key, time, text.partition("]")[0][1:], {"cause": "cancelled"})
        elif results:  # what the user added as they allowed the call
            if not row.get("isMeta") and (said := typed.beside_result(blocks)):
                yield Event("prompt", f"{key}:said", time, said, {"mid_turn": True})
        elif row.get("isCompactSummary") or text.startswith(typed.COMPACTED):
            yield Event("summary", key, time, typed.summary(text))
        elif row.get("isMeta") or text.startswith(typed.SKILL):
            # A slash command that expands into instructions is a request; /model and /exit are not.
            if slash and not text.startswith(("<local-command", "<system-reminder", "Caveat:")):
                yield prompts.command(key, time, *slash)
        elif text.startswith(("<command-name>", "<command-message>")):
            self.state["slash"] = [between(text, "command-name"), between(text, "command-args")]
        elif text.startswith("<local-command-stdout>"):
            opens_turn = "turnPosition" in row or text.partition(">")[2].startswith(typed.SET_TO_WORK)
            if opens_turn and slash and slash[1] not in ("", "open"):
                yield Event("prompt", key, time, slash[1])
        elif text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
            yield from self._shell_escape(text, key, time)
        elif text.startswith("<task-notification>"):
            yield from tools.notification(text, key, time, self.calls)
        elif text.startswith(typed.PLAN):
            plan, self.facts["continues"] = typed.plan(text)
            yield Event("plan", key, time, plan, {"status": "approved", "request": True})
        elif (
            row.get("promptSource") != "system" and mapping(row.get("origin")).get("kind", "human") == "human"
        ):
            words = "\n".join(filter(None, map(typed.words, blocks)))
            if words or any(block.get("type") == "image" for block in mappings(content)):
                self.state.pop("reply", None)
                self.state.pop("mid_turn", None)
                yield Event("prompt", key, time, words or "[image]")

    def _shell_escape(self, text: str, key: str, time: float) -> Iterator[Event]:
        if text.startswith("<bash-input>"):
            self.state["escape"] = key
            yield Event("command", key, time, between(text, "bash-input"), {"user": True})
        elif command := self.state.pop("escape", None):
            output = f"{between(text, 'bash-stdout')}\n{between(text, 'bash-stderr')}".strip()
            yield Event("command", command, time, data={"output": output}, amends=True)


class ClaudeCodeReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(".jsonl") and any(
            record.get("type") in ("user", "assistant")
            and isinstance(record.get("message"), dict)
            and "parts" not in record["message"]  # as Qwen Code's has
            for record in jsonl.first_records(path, 200)
        ):
            yield Source.of_file(path)

    def head(self, source: Source) -> Head | None:
        directory, name = os.path.split(source.path.removesuffix(".jsonl"))
        first = None
        for record in jsonl.first_records(source.path):
            if record.get("type") in ("user", "assistant") or record.get("cwd"):
                first = first or record
                if cwd := record.get("cwd"):
                    break
        if first is None:
            return None
        parent = None
        if "subagents" in (steps := directory.split(os.sep))[-3:]:
            parent = steps[-2 - steps[::-1].index("subagents")]
        elif name.startswith("agent-"):
            parent = str(first.get("sessionId") or "unknown")
        return Head(
            id=name,
            cwd=cwd if isinstance(cwd, str) else None,
            last=jsonl.last_time(source.path),
            parent=parent,
            headless=str(first.get("entrypoint")).startswith("sdk-") and typed.seems_scripted(source.path),
            later_cwd=jsonl.last_folder(source.path),
        )

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        if reading.head.parent is None:
            rewinds.look_ahead(source, reading.state)  # if it is too late, the next pass starts afresh
        return jsonl.events(source, reading, Converter(reading).convert)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        return jsonl.has_only_grown(source, state) and rewinds.look_ahead(source, dict(state))

    def begins(self, source: Source) -> float:
        times = (unix_time(record.get("timestamp")) for record in jsonl.first_records(source.path, 50))
        return min(filter(None, times), default=0.0)


READER = ClaudeCodeReader()
