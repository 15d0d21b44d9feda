"""Cursor: the editor's chats are in one database, and each chat of the editor or the CLI has a transcript."""

from __future__ import annotations

import os
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders


def root(env: Env) -> str:
    return folder(env, "", ".cursor")


def databases(env: Env) -> list[str]:
    xdg, mac = folder(env, "XDG_CONFIG_HOME", ".config"), folder(env, "", "Library", "Application Support")
    tops = (xdg, mac, folder(env, "APPDATA", "AppData", "Roaming"))
    return list(
        filter(os.path.isfile, (os.path.join(top, "Cursor/User/globalStorage/state.vscdb") for top in tops))
    )


class Cursor(Agent):
    name = "cursor"
    caller_variables = ("CURSOR_CONVERSATION_ID",)

    def source_folders(self, env: Env) -> Iterable[str]:
        if not os.path.isdir(root(env)):
            return ()
        projects = subfolders(os.path.join(root(env), "projects"))
        return [
            *databases(env),
            *filter(os.path.isdir, (os.path.join(p, "agent-transcripts") for p in projects)),
        ]


AGENT = Cursor()
