"""Claude Code: `projects/<folder>/<session>.jsonl`, with subagents in `<session>/subagents/`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Agent, Env, Head, Reading, Source, files, folder, subfolders
from holdover.agents.values import integer, mapping, unix_time
from holdover.model import Event
from holdover.system.processes import alive


def root(env: Env) -> str:
    return folder(env, "CLAUDE_CONFIG_DIR", ".claude")


def seems_scripted(path: str) -> bool:
    """Of a session that began through the SDK, by a quick look. The reader has the last word."""
    from holdover.agents.claude_code.scripted import is_scripted

    return b'"cli"' not in jsonl.tail(path) and is_scripted(jsonl.first_records(path, 150))


class ClaudeCode(Agent):
    name = "claude-code"
    version = 2
    reset_command = "/clear"
    caller_variables = ("CLAUDE_CODE_SESSION_ID",)

    def shelves(self, env: Env) -> Iterable[str]:
        return subfolders(os.path.join(root(env), "projects"))

    def sources(self, shelf: str) -> Iterable[Source]:
        return files(shelf, ".jsonl")

    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(".jsonl") and any(
            record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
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
            headless=str(first.get("entrypoint")).startswith("sdk-") and seems_scripted(source.path),
        )

    def parts(self, source: Source) -> Iterable[Source]:
        top = os.path.join(source.path.removesuffix(".jsonl"), "subagents")
        found = (part for directory, _, _ in os.walk(top) for part in files(directory, ".jsonl"))
        return [part for part in found if os.path.basename(part.path).startswith("agent-")]

    def with_parts(self, env: Env) -> list[str] | None:
        try:
            return [f"{path}.jsonl" for shelf in self.shelves(env) for path in subfolders(shelf)]
        except OSError:
            return None

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        from holdover.agents.claude_code import rewinds

        return jsonl.has_only_grown(source, state) and rewinds.look_ahead(source, dict(state))

    def begins(self, source: Source) -> float:
        times = (unix_time(record.get("timestamp")) for record in jsonl.first_records(source.path, 50))
        return min(filter(None, times), default=0.0)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        from holdover.agents.claude_code import rewinds
        from holdover.agents.claude_code.reader import Reader

        if reading.head.parent is None:
            rewinds.look_ahead(source, reading.state)  # if it is too late, the next pass starts afresh
        return jsonl.events(source, reading, Reader(reading).convert)

    def running(self, env: Env) -> Collection[str]:
        markers = os.path.join(root(env), "sessions")
        if not os.path.isdir(markers):
            return ()
        ids = set()
        for source in files(markers, ".json"):
            with open(source.path, encoding="utf-8", errors="replace") as file:
                marker = mapping(file.read(2**16))
            pid = integer(marker.get("pid")) or os.path.basename(source.path).removesuffix(".json")
            if marker.get("kind") == "bg" and marker.get("status") == "idle":
                continue  # a background session's process stays after its answer
            # The marker survives a kill, and its process id may since have gone to another program.
            if str(pid).isdecimal() and alive(int(pid), os.stat(source.path).st_mtime):
                ids.add(str(marker.get("sessionId")))
        return ids


AGENT = ClaudeCode()
