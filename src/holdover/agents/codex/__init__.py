"""Codex: a file for each thread and each rewind, in `sessions/YYYY/MM/DD/` or `archived_sessions/`."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders

SUFFIXES = (".jsonl", ".jsonl.zst")


def root(env: Env) -> str:
    return folder(env, "CODEX_HOME", ".codex")


class Codex(Agent):
    name = "codex"
    suffixes = SUFFIXES
    version = 3
    home_variable = "CODEX_HOME"
    reset_command = "/clear"
    caller_variables = ("CODEX_THREAD_ID",)

    def source_folders(self, env: Env) -> Iterable[str]:
        level = [os.path.join(root(env), name) for name in ("sessions", "archived_sessions")]
        level = [path for path in level if os.path.isdir(path)]
        found = list(level)
        for _ in ("year", "month", "day"):
            level = [child for path in level if os.access(path, os.R_OK) for child in subfolders(path)]
            found += level
        return found

    def titles_file(self, env: Env) -> str:
        return os.path.join(root(env), "session_index.jsonl")


AGENT = Codex()
