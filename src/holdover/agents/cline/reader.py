"""Cline's sessions. Each has a folder, whose files are written anew at every change."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.agents import jsonl, open_sessions
from holdover.agents.base import Env, Head, Reader, Reading, Source, files, subfolders
from holdover.agents.cline import sessions, tasks
from holdover.agents.cline.messages import Messages
from holdover.agents.tool_table import Row
from holdover.agents.values import integer, mappings, string, unix_time
from holdover.agents.wired import lookup, plain_json
from holdover.model import Event
from holdover.system import processes

MESSAGES = ".messages.json"


def manifest(folder: str) -> Row:
    return plain_json(os.path.join(folder, f"{os.path.basename(folder)}.json"), "utf-8-sig")


def _rows(path: str) -> list[Row]:
    """A compaction leaves the messages whole, and keeps its summary beside them."""
    rows = mappings(jsonl.document(path, list_key="messages").get("messages"))
    compaction = plain_json(path.removesuffix(MESSAGES) + ".compaction.json")
    for row in mappings(compaction.get("messages")):
        if lookup(row, "metadata", "kind") == "compaction_summary":
            time = lookup(row, "metadata", "generatedAt")
            at = integer(compaction.get("source_message_count")) or len(rows)
            rows.insert(at, row | {"id": f"summary {time}", "ts": time})
    return rows


class ClineReader(Reader):
    def sources(self, directory: str) -> Iterator[Source]:
        for folder in subfolders(directory):
            found = list(files(folder, ".json"))
            stamp = " ".join(sorted(each.stamp for each in found))  # a title or a summary is in another file
            for each in found:
                if each.path.endswith((MESSAGES, tasks.FILE)):
                    yield Source(each.path, stamp, each.size)

    def sources_at(self, path: str) -> list[Source]:
        is_session = path.endswith(MESSAGES) and "session_id" in manifest(os.path.dirname(path))
        return [Source.of_file(path)] if is_session or path.endswith(tasks.FILE) else []

    def head(self, source: Source) -> Head | None:
        folder, name = os.path.split(source.path)
        session, last = os.path.basename(folder), os.path.getmtime(source.path)
        if name == tasks.FILE:
            return Head(session, tasks.folder(_rows(source.path)), last)
        about = manifest(folder)
        head = Head(session, string(about.get("cwd")) or None, last, None, about.get("interactive") is False)
        if name != session + MESSAGES:  # a subagent's file lies in its parent's folder
            head.id, head.parent = f"{session}__{name.removesuffix(MESSAGES)}", session
        return head

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        about = manifest(os.path.dirname(source.path)).get("metadata")
        if about and reading.head.parent is None:
            reading.facts["title"] = string(lookup(about, "title"))
            reading.facts["branch"] = string(lookup(about, "git", "branch"))
        converter = tasks.Task(reading) if source.path.endswith(tasks.FILE) else Messages(reading)
        time = 0.0
        for number, row in enumerate(_rows(source.path)):
            time = unix_time(row.get("ts")) or time or reading.head.last
            # A fork copies both id and time. The id alone is too short to be unique.
            key = f"{row.get('ts')}:{row.get('id') or f'{reading.head.id}:{number}'}"
            yield from jsonl.tolerantly(filter(reading.counts, converter.convert(row, key, time)), reading)

    def running(self, env: Env) -> set[str]:
        """Its daemon keeps a session when the window is closed, and a status outlives a kill."""
        working, idle = set(), []
        for folder in sorted(subfolders(sessions(env)), key=os.path.getmtime)[-20:]:
            about, session = manifest(folder), os.path.basename(folder)
            last = max((os.path.getmtime(each.path) for each in files(folder, ".json")), default=0)
            if about.get("status") == "idle":
                idle.append((session, string(about.get("cwd")), last))
            elif about.get("status") == "running" and processes.alive(integer(about.get("pid")) or 0, last):
                working.add(session)
        return working | open_sessions.find(_is_window, lambda *_: idle) if idle else working


def _is_window(arguments: list[str]) -> bool:
    return open_sessions.program(arguments[0]) == "cline" and "--cline-hub-daemon" not in arguments


READER = ClineReader()
