"""The sessions that wait to be kept in the background: an empty file each, so that a hook never waits."""

from __future__ import annotations

import os

from holdover.agents.base import Env
from holdover.config import Config
from holdover.store import sessions
from holdover.store.database import Database
from holdover.store.viewer import Viewer

LONGEST_NAME = 250


def _folder(data: str) -> str:
    return os.path.join(data, "hooks", "keep")


def add(data: str, agent: str, session: str) -> None:
    name = f"{agent}.{session.encode(errors='replace').hex()}"
    if session and len(name) <= LONGEST_NAME:
        for each in (data, os.path.dirname(_folder(data)), _folder(data)):
            os.makedirs(each, mode=0o700, exist_ok=True)
        os.close(os.open(os.path.join(_folder(data), name), os.O_CREAT | os.O_WRONLY, 0o600))


def names(data: str) -> list[str]:
    """List them before the sync, which then has read all that each was marked for."""
    return os.listdir(_folder(data)) if os.path.isdir(_folder(data)) else []


def keep(db: Database, config: Config, env: Env, waiting: list[str]) -> None:
    """One that fails is not tried again until its next boundary, so it cannot hold up the others for good."""
    from holdover.keep import boundary

    viewer = Viewer.of_every_chat(db, config)
    scripted = bool(config.section("inject").get("headless"))
    for name in waiting:
        os.unlink(os.path.join(_folder(config.places.data), name))
        agent, _, session = name.rpartition(".")
        stored = sessions.by_id(db, viewer, agent, bytes.fromhex(session).decode(errors="replace"))
        if stored and not stored.subagent and (scripted or not stored.headless):
            boundary.keep(db, config, env, stored)
