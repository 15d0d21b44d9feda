"""Recording the sessions of an agent that keeps no transcript that Holdover reads."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from holdover.api.context import Context, Path
from holdover.model import Kind
from holdover.store import recorded, validation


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
        agent=validation.name("the agent's name", agent, ":"),
        id=validation.name("the session's id", session_id, "#"),
        time=validation.moment(time),
        cwd=None if cwd is None else validation.folder(context.places.expand(os.fspath(cwd))),
        chat=None if chat is None else validation.name("the chat", chat),
    )
    sql = "SELECT cwd FROM sessions WHERE id = ? AND agent = ?"
    folder = recording.cwd or context.db.value(sql, session_id, agent)
    event = validation.event(kind, text, recording.time, data or {}, folder)
    return recorded.write(context.db, context.config, recording, [event])
