"""Gemini CLI: `tmp/<project>/chats/session-*.jsonl`, with subagents in `chats/<session>/`."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents import jsonl
from holdover.agents.base import Agent, Env, Source, files, folder, subfolders

SUFFIXES = (".jsonl", ".json")


def root(env: Env) -> str:
    return os.path.join(folder(env, "GEMINI_CLI_HOME"), ".gemini")


def extension_folder(env: Env) -> str:
    return os.path.join(root(env), "extensions", "holdover")


def hooks_file(env: Env) -> str:
    return os.path.join(extension_folder(env), "hooks", "hooks.json")


class GeminiCli(Agent):
    name = "gemini-cli"
    suffixes = SUFFIXES
    home_variable = "GEMINI_CLI_HOME"
    reset_command = "/clear"
    leaves_no_marker = True
    caller_variables = ("GEMINI_SESSION_ID",)  # which only its hooks get
    caller_hint = "GEMINI_CLI"

    def source_folders(self, env: Env) -> Iterable[str]:
        sandboxed = os.path.join(folder(env, "GEMINI_CLI_HOME"), ".cache", ".gemini")  # on macOS
        projects = (path for top in (root(env), sandboxed) for path in subfolders(os.path.join(top, "tmp")))
        return [os.path.join(project, "chats") for project in projects]

    def parts(self, source: Source) -> Iterable[Source]:
        if source.path.endswith(".jsonl") and os.path.exists(source.path):
            for header in jsonl.first_records(source.path, 1):
                name = str(header.get("sessionId"))
                directory = os.path.join(os.path.dirname(source.path), name)
                if name.replace("-", "").isalnum() and os.path.isdir(directory):
                    yield from files(directory, SUFFIXES)


AGENT = GeminiCli()
