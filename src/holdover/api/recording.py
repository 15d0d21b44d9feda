"""Recording the sessions of an agent that keeps no transcript that Holdover reads."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from holdover.api.context import Context, Path
from holdover.model import Kind
from holdover.store import given, recorded


def record(
    context: Context,
    session_id: str,
    kind: Kind,
    text: str,
    *,
    agent: str,
    cwd: Path | None = None,
    chat: str | None = None,
    time: float | str | datetime | None = None,
    data: Mapping[str, Any] | None = None,
) -> int | None:
    recording = recorded.Recording(
        agent=given.name("the agent's name", agent, ":"),
        id=given.name("the session's id", session_id, "#"),
        time=given.moment(time),
        cwd=None if cwd is None else given.folder(context.places.expand(os.fspath(cwd))),
        chat=None if chat is None else given.name("the chat", chat),
    )
    sql = "SELECT cwd FROM sessions WHERE id = ? AND agent = ?"
    folder = recording.cwd or context.db.value(sql, session_id, agent)
    event = given.event(kind, text, recording.time, data or {}, folder)
    return recorded.write(context.db, context.config, recording, [event])
