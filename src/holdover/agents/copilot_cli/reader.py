"""Copilot CLI's records as events."""

from __future__ import annotations

import glob
import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from holdover.agents import jsonl
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.copilot_cli import root, tools
from holdover.agents.copilot_cli.tools import Row
from holdover.agents.tool_table import Call, Pending
from holdover.agents.values import failure_cause, integer, mapping, remember, string, unix_time
from holdover.lazy import pattern
from holdover.model import Event
from holdover.system.processes import alive

# How the types of the records that hold nothing of the work begin.
_BOOKKEEPING = pattern(
    r"(hook|model|permission|subagent|skill|mcp|tool_search|external_tool|human_response)\."
    r"|assistant\.(turn_|reasoning|fusion_)|session\.(fusion_|canvas|mode|usage_|permission|schedule_|auto"
    r"|info|warning|shutdown|truncation|handoff|compaction_start|task_complete|completion_|context_cleared"
    r"|plan_|workspace_|remote_|request_|session_limits|binary_asset)"
)
_PLACES = ("session.start", "session.resume", "session.context_changed")
_SCRIPTED = "You are running in non-interactive mode"


class Converter:
    def __init__(self, path: str, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        self.state = reading.state
        self.pending = Pending(self.state)
        self.shells = self.state.setdefault("shells", {})  # the key of the command that runs on in each
        self.watching = self.state.setdefault(
            "watching", {}
        )  # by call: its tool, and the shell that it names

    def convert(self, row: Row) -> Iterator[Event]:
        data, key = mapping(row.get("data")), string(row.get("id")) or f"{self.path}:{self.state['line']}"
        time = self.state["time"] = unix_time(row.get("timestamp")) or self.state.get("time", 0.0)
        is_sub = bool(row.get("agentId") or data.get("parentToolCallId"))
        if not is_sub:
            self._note_facts(row.get("type"), data)
        for event in self._record(string(row.get("type")), data, key, time):
            if is_sub:
                event.data["sub"] = True
            if not (is_sub and event.kind == "prompt"):
                yield event

    def _note_facts(self, kind: object, data: Row) -> None:
        facts = self.reading.facts
        if kind in _PLACES:
            context = mapping(data.get("context")) or data
            self.state["cwd"] = string(context.get("cwd")) or self.state.get("cwd")
            facts["branch"] = string(context.get("branch"))
        elif kind == "system.message" and string(data.get("content")).startswith("You are the GitHub"):
            # It is a person's once one of its runs was.
            is_scripted = _SCRIPTED in data["content"][:500] and self.state.get("headless", True)
            facts["headless"] = self.state["headless"] = is_scripted

    def _record(self, kind: str, data: Row, key: str, time: float) -> Iterator[Event]:
        text = string(data.get("content")).strip()
        if kind == "user.message":
            is_typed = data.get("source") in (None, "", "user") and not data.get("isAutopilotContinuation")
            if is_typed and (text or data.get("attachments")):
                yield Event(
                    "prompt", key, time, text or "[file]", {"mid_turn": data.get("delivery") == "steering"}
                )
        elif kind == "assistant.message":
            if text and data.get("phase") != "thinking":
                is_final = not data.get("toolRequests") and data.get("phase") != "commentary"
                yield Event("reply", key, time, text, {"final": is_final})
        elif kind in ("tool.execution_start", "tool.user_requested"):
            yield from self._call(data, key, time, by_user=kind == "tool.user_requested")
        elif kind == "tool.execution_complete":
            yield from self._result(data, key, time)
        elif kind == "system.notification":
            about = mapping(data.get("kind"))
            if (status := integer(about.get("exitCode"))) is not None:
                yield from self._shell_ended(str(about.get("shellId")), time, {"exit": status})
        elif kind == "session.compaction_complete":
            if summary := string(data.get("summaryContent")):
                yield Event("summary", key, time, summary)
        elif kind == "session.error":
            reason = string(data.get("message"))
            yield Event("failure", key, time, reason, {"cause": failure_cause(reason, data.get("errorType"))})
        elif kind == "abort":
            yield Event("failure", key, time, "Aborted", {"cause": "cancelled"})
        elif kind not in (*_PLACES, "system.message") and not _BOOKKEEPING.match(kind):
            self.reading.note_unknown(kind)

    def _call(self, data: Row, key: str, time: float, *, by_user: bool) -> list[Event]:
        name, given, call = (
            string(data.get("toolName")),
            data.get("arguments"),
            string(data.get("toolCallId")),
        )
        if call in self.pending.calls:  # the user's own command is recorded as asked for, then as started
            return []
        arguments = mapping(given) or {"input": given}  # a patch comes as bare text
        events = tools.TOOLS.events(Call(name, arguments, key, time, self.state.get("cwd")))
        for event in events if by_user else ():
            event.data["user"] = True
        self.pending.add(call, events)
        if name.startswith(("read_", "write_", "stop_")) and "shellId" in arguments:
            remember(self.watching, call, [name, str(arguments["shellId"])])
        elif tools.writes_todos(data):
            self.state["todos"] = call
        return events

    def _result(self, data: Row, key: str, time: float) -> Iterator[Event]:
        call = string(data.get("toolCallId"))
        for event in self.pending.finish(call, time, lambda kind, *_: tools.outcome(kind, data)):
            if event.data.get("background"):
                remember(self.shells, str(tools.running_in(data)), event.key)
            yield event
        name, shell = self.watching.pop(call, ("", ""))
        if name and (end := {"stopped": True} if name.startswith("stop_") else tools.exited(data)):
            yield from self._shell_ended(shell, time, end)
        if call == self.state.get("todos") and call == self._last_write_of_todos:
            items = tools.todos(os.path.dirname(self.path))
            self.state["todos_unread"] = items is None  # so that the next reading tries again
            if items is not None:
                yield Event("plan", key, time, data={"items": items})

    def _shell_ended(self, shell: str, time: float, end: Row) -> Iterator[Event]:
        if key := self.shells.pop(shell, None):
            yield Event("command", key, time, data=end, amends=True)

    @cached_property
    def _last_write_of_todos(self) -> object:
        """The database has only the latest list, which belongs to this call."""
        calls = (mapping(row.get("data")) for row in jsonl.first_records(self.path))
        return [None, *(call.get("toolCallId") for call in calls if tools.writes_todos(call))][-1]


def _title(folder: str) -> Row:
    """From workspace.yaml. A name that has several lines, or quotes, is left out: it is the first prompt."""
    try:
        with open(os.path.join(folder, "workspace.yaml"), encoding="utf-8", errors="replace") as file:
            held = dict(line.rstrip().partition(": ")[::2] for line in file.readlines(2**16))
    except OSError:
        return {}
    name = held.get("name", "")
    return {} if name[:1] in "|>\"'" else {"named" if held.get("user_named") == "true" else "title": name}


class CopilotReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        return [Source.of_file(path)] if path.endswith(".jsonl") and self.head(Source(path, "", 0)) else []

    def head(self, source: Source) -> Head | None:
        for row in jsonl.first_records(source.path, 20):
            # Any of these will do, since the first line may be damaged.
            if row.get("type") in ("session.start", "user.message") and "parentId" in row:
                data = mapping(row.get("data"))
                name = string(data.get("sessionId")) or os.path.basename(os.path.dirname(source.path))
                cwd = string(mapping(data.get("context")).get("cwd")) or jsonl.last_folder(source.path)
                return Head(name, cwd, jsonl.last_time(source.path))
        return None

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        reading.state.setdefault("cwd", reading.head.cwd)
        reading.facts |= _title(os.path.dirname(source.path))
        return jsonl.events(source, reading, Converter(source.path, reading).convert)

    def can_continue(self, source: Source, state: Row) -> bool:
        return jsonl.has_only_grown(source, state) and not state.get("todos_unread")

    def running(self, env: Env) -> Collection[str]:
        ids = set()
        for lock in glob.iglob(os.path.join(glob.escape(root(env)), "session-state", "*", "inuse.*.lock")):
            pid = lock.split(".")[-2]
            # The lock survives a kill, and its process id may since have gone to another program.
            if pid.isdecimal() and os.path.exists(lock) and alive(int(pid), os.path.getmtime(lock)):
                ids.add(os.path.basename(os.path.dirname(lock)))
        return ids


READER = CopilotReader()
