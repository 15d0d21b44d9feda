"""Kimi Code: `sessions/<workspace>/<session>/agents/<agent>/wire.jsonl`. The user talks to agent `main`."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, Source, files, folder, subfolders


def root(env: Env) -> str:
    return folder(env, "KIMI_CODE_HOME", ".kimi-code")


class KimiCode(Agent):
    name = "kimi-code"
    home_variable = "KIMI_CODE_HOME"
    reset_command = "/new"
    leaves_no_marker = True

    def source_folders(self, env: Env) -> Iterable[str]:
        workspaces = subfolders(os.path.join(root(env), "sessions"))
        return [path for path in workspaces if not os.path.basename(path).startswith(".")]

    def parts(self, source: Source) -> Iterable[Source]:
        main = os.path.dirname(source.path)
        others = (path for path in subfolders(os.path.dirname(main)) if path != main)
        return [part for path in others for part in files(path, "wire.jsonl")]


AGENT = KimiCode()
