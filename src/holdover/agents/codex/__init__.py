"""Codex: a file for each thread and each rewind, in `sessions/YYYY/MM/DD/` or `archived_sessions/`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Agent, Env, Head, Reading, Source, files, folder, subfolders
from holdover.agents.codex import rollouts
from holdover.agents.values import between, mapping, string, text_of
from holdover.model import Event


def root(env: Env) -> str:
    return folder(env, "CODEX_HOME", ".codex")


class Codex(Agent):
    name = "codex"
    version = 2
    reset_command = "/clear"
    caller_variables = ("CODEX_THREAD_ID",)

    def shelves(self, env: Env) -> Iterable[str]:
        level = [os.path.join(root(env), name) for name in ("sessions", "archived_sessions")]
        level = [path for path in level if os.path.isdir(path)]
        found = list(level)
        for _ in ("year", "month", "day"):
            level = [child for path in level if os.access(path, os.R_OK) for child in subfolders(path)]
            found += level
        return found

    def sources(self, shelf: str) -> Iterable[Source]:
        return files(shelf, rollouts.SUFFIXES)

    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(rollouts.SUFFIXES) and (
            os.path.basename(path).startswith("rollout-")
            or any(record.get("type") == "session_meta" for record in jsonl.first_records(path, 5))
        ):
            yield Source.of_file(path)

    def head(self, source: Source) -> Head | None:
        meta: dict[str, Any] | None = None
        for record in jsonl.first_records(source.path, 50):
            payload = mapping(record.get("payload")) or record
            # The oldest files have a bare header, and name their folder only to the model.
            if meta is None:
                meta = payload if record.get("type") in ("session_meta", None) else {}
            if cwd := string(payload.get("cwd")) or between(text_of(payload.get("content")), "cwd"):
                break
        if meta is None:
            return None
        return Head(
            id=string(meta.get("id")) or rollouts.thread_id(source.path),
            cwd=cwd or None,
            last=jsonl.last_time(source.path),
            parent=rollouts.parent(meta, source.path),
            headless=rollouts.is_scripted(meta),
        )

    def cuts(self, sources: list[Source]) -> Mapping[str, int]:
        from holdover.agents.codex import rewinds

        return rewinds.cuts(sources)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        from holdover.agents.codex import rewinds

        if state.get("missed_rollback") or not jsonl.has_only_grown(source, state):
            return False
        return not rewinds.has_rollback(source, state["offset"])

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        from holdover.agents.codex import rewinds
        from holdover.agents.codex.reader import Reader

        if "line" not in reading.state and rewinds.has_rollback(source):
            reading.state["undone"] = rewinds.rolled_back(source, reading.head)
        return jsonl.events(source, reading, Reader(reading, source.path).convert)

    def titles_file(self, env: Env) -> str:
        return os.path.join(root(env), "session_index.jsonl")

    def titles(self, env: Env) -> Mapping[str, str]:
        index = self.titles_file(env)
        rows = jsonl.first_records(index) if os.path.isfile(index) else ()
        return {
            str(row.get("id")): row["thread_name"] for row in rows if isinstance(row.get("thread_name"), str)
        }

    def running(self, env: Env) -> Collection[str]:
        from holdover.agents.codex.open_threads import OpenThreads

        return OpenThreads(env).running()


AGENT = Codex()
