"""Qwen Code: `projects/<folder>/chats/<session>.jsonl`, with subagents in `subagents/<session>/`."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, Source, files, folder, subfolders


def root(env: Env) -> str:
    return folder(env, "QWEN_HOME", ".qwen")


class QwenCode(Agent):
    name = "qwen-code"
    suffixes = (".jsonl",)
    home_variable = "QWEN_HOME"
    reset_command = "/clear"
    caller_variables = ("QWEN_CODE_SESSION_ID",)

    def source_folders(self, env: Env) -> Iterable[str]:
        top = folder(env, "QWEN_RUNTIME_DIR") if env.get("QWEN_RUNTIME_DIR") else root(env)
        return [os.path.join(project, "chats") for project in subfolders(os.path.join(top, "projects"))]

    def parts(self, source: Source) -> Iterable[Source]:
        chats, name = os.path.split(source.path.removesuffix(".jsonl"))
        directory = os.path.join(os.path.dirname(chats), "subagents", name)
        return files(directory, ".jsonl") if os.path.isdir(directory) else ()


AGENT = QwenCode()
