"""Hermes Agent: a `state.db` in its home and in each profile, shared by the CLI and the gateway's chats."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from holdover.agents.base import Agent, Env, folder, subfolders
from holdover.places import local_app_data


def root(env: Env) -> str:
    """The home that Hermes uses in this environment, which may be a profile's."""
    if sys.platform == "win32" and not env.get("HERMES_HOME"):
        return os.path.join(local_app_data(env), "hermes")
    return folder(env, "HERMES_HOME", ".hermes")


def profile(directory: str) -> str | None:
    """The name of the profile whose home this is; None for the main home."""
    above, name = os.path.split(directory)
    return name if os.path.basename(above) == "profiles" else None


def homes(env: Env) -> list[str]:
    """The main home and every profile's, whichever of them is in use."""
    main = root(env)
    if profile(main):
        main = os.path.dirname(os.path.dirname(main))
    return [main, *sorted(subfolders(os.path.join(main, "profiles")))]


def databases(env: Env) -> list[str]:
    return [path for each in homes(env) if os.path.isfile(path := os.path.join(each, "state.db"))]


class Hermes(Agent):
    name = "hermes"
    version = 2
    reset_command = "/reset"
    shell_stays = True
    serves_chats = True
    caller_variables = ("HERMES_SESSION_ID",)
    caller_hint = "HERMES_SESSION_ID"  # compression may have given the session another id

    def source_folders(self, env: Env) -> Iterable[str]:
        return databases(env)


AGENT = Hermes()
