"""Gemini CLI: `tmp/<project>/chats/session-*.jsonl`, with subagents in `chats/<session>/`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Agent, Env, Head, Reading, Source, files, folder, subfolders
from holdover.model import Event

_SUFFIXES = (".jsonl", ".json")
_WINDOWS = 20  # sessions that may have been written to since the caller's


def root(env: Env) -> str:
    return os.path.join(folder(env, "GEMINI_CLI_HOME"), ".gemini")


class GeminiCli(Agent):
    name = "gemini-cli"
    reset_command = "/clear"
    leaves_no_marker = True
    caller_variables = ("GEMINI_SESSION_ID",)  # which only its hooks get

    def shelves(self, env: Env) -> Iterable[str]:
        sandboxed = os.path.join(folder(env, "GEMINI_CLI_HOME"), ".cache", ".gemini")  # on macOS
        projects = (path for top in (root(env), sandboxed) for path in subfolders(os.path.join(top, "tmp")))
        return [os.path.join(project, "chats") for project in projects]

    def sources(self, shelf: str) -> Iterable[Source]:
        return files(shelf, _SUFFIXES)

    def sources_at(self, path: str) -> Iterable[Source]:
        from holdover.agents.gemini_cli import transcript

        if path.endswith(_SUFFIXES) and transcript.is_session(path):
            yield Source.of_file(path)

    def head(self, source: Source) -> Head | None:
        from holdover.agents.gemini_cli import transcript

        return transcript.head(source.path)

    def parts(self, source: Source) -> Iterable[Source]:
        if source.path.endswith(".jsonl") and os.path.exists(source.path):
            for header in jsonl.first_records(source.path, 1):
                name = str(header.get("sessionId"))
                directory = os.path.join(os.path.dirname(source.path), name)
                if name.replace("-", "").isalnum() and os.path.isdir(directory):
                    yield from files(directory, _SUFFIXES)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        from holdover.agents.gemini_cli import transcript

        return transcript.can_continue(source, state)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        from holdover.agents.gemini_cli.reader import Reader

        return Reader(reading).events(source)

    def callers(self, env: Env) -> Collection[str]:
        """Its commands are told only that it runs them. But it writes a call down before it runs it."""
        if (named := super().callers(env)) or not env.get("GEMINI_CLI"):
            return named
        from holdover.agents.gemini_cli import transcript

        try:
            shelves = filter(os.path.isdir, self.shelves(env))
            paths = [source.path for shelf in shelves for source in self.sources(shelf)]
            latest = sorted(paths, key=os.path.getmtime, reverse=True)[:_WINDOWS]
            head = next(map(transcript.head, filter(transcript.is_calling_holdover, latest)), None)
        except OSError:
            return ()
        return [head.parent or head.id] if head else ()


AGENT = GeminiCli()
