"""pi: `sessions/<folder>/<time>_<session>.jsonl`, or files directly in a folder of the user's choice."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from holdover.agents.base import Agent, Env, Head, Reading, Source, files, folder, subfolders
from holdover.agents.templates import in_folders
from holdover.agents.values import mapping, string
from holdover.config.places import expand, user_home
from holdover.model import Event


def root(env: Env) -> str:
    return folder(env, "PI_CODING_AGENT_DIR", ".pi", "agent")


def _configured(env: Env) -> str:
    """`sessionDir` in the settings, unless it is relative and so differs from project to project."""
    try:
        with open(os.path.join(root(env), "settings.json"), encoding="utf-8-sig", errors="replace") as file:
            text = file.read(2**20)
    except OSError:
        return ""
    if '"sessionDir"' not in text:
        return ""
    path = string(mapping(text).get("sessionDir"))
    return path if path.startswith("~/") or os.path.isabs(path) else ""


class Pi(Agent):
    name = "pi"
    version = 2
    reset_command = "/new"
    leaves_no_marker = True
    caller_variables = ("PI_SESSION_ID",)

    def shelves(self, env: Env) -> Iterable[str]:
        given = filter(None, (env.get("PI_CODING_AGENT_SESSION_DIR"), _configured(env)))
        chosen = (os.path.abspath(expand(path, user_home(env))) for path in given)
        return dict.fromkeys([*subfolders(os.path.join(root(env), "sessions")), *chosen])

    def sources(self, shelf: str) -> Iterable[Source]:
        return files(shelf, ".jsonl")

    def sources_at(self, path: str) -> Iterable[Source]:
        from holdover.agents.openclaw.archive import is_transcript
        from holdover.agents.pi.transcript import header

        if path.endswith(".jsonl") and header(path) and not is_transcript(path):
            yield Source.of_file(path)

    def head(self, source: Source) -> Head | None:
        from holdover.agents.pi import transcript

        return transcript.head(source.path)

    def templates(self, env: Env, cwd: str | None) -> Iterable[tuple[str, str]]:
        folders = [root(env), os.path.join(cwd, ".pi")] if cwd else [root(env)]
        return in_folders(os.path.join(each, "prompts") for each in folders)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        from holdover.agents.pi import transcript

        return transcript.can_continue(source, state)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        from holdover.agents.pi import transcript
        from holdover.agents.pi.reader import Reader

        return transcript.events(source, Reader(reading))


AGENT = Pi()
