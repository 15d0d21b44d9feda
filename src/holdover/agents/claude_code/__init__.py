"""Claude Code: `projects/<folder>/<session>.jsonl`, with subagents in `<session>/subagents/`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from holdover.agents.base import Agent, Env, Source, files, folder, subfolders
from holdover.agents.values import integer, mapping
from holdover.system.processes import alive


def root(env: Env) -> str:
    return folder(env, "CLAUDE_CONFIG_DIR", ".claude")


def settings_file(env: Env) -> str:
    return os.path.join(root(env), "settings.json")


class ClaudeCode(Agent):
    name = "claude-code"
    suffixes = (".jsonl",)
    version = 3
    home_variable = "CLAUDE_CONFIG_DIR"
    reset_command = "/clear"
    caller_variables = ("CLAUDE_CODE_SESSION_ID",)

    def source_folders(self, env: Env) -> Iterable[str]:
        return subfolders(os.path.join(root(env), "projects"))

    def parts(self, source: Source) -> Iterable[Source]:
        top = os.path.join(source.path.removesuffix(".jsonl"), "subagents")
        found = (part for directory, _, _ in os.walk(top) for part in files(directory, ".jsonl"))
        return [part for part in found if os.path.basename(part.path).startswith("agent-")]

    def with_parts(self, env: Env) -> list[str] | None:
        try:
            return [
                f"{path}.jsonl" for directory in self.source_folders(env) for path in subfolders(directory)
            ]
        except OSError:
            return None

    def running(self, env: Env) -> Collection[str]:
        """Its markers tell, with no need of the reader."""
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
